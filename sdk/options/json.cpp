#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>

#include "lanyard/options.hpp"
#include "options/file.hpp"
#include "options/settings.hpp"
#include "options/spelling.hpp"
#include "options/table.hpp"

namespace lanyard {
namespace options {
namespace {

using Json = nlohmann::json;

/// The parser's own message quotes the text, which may hold a password.
Error syntaxError(std::string_view text, std::size_t byte) {
  const auto before = text.substr(0, std::max<std::size_t>(byte, 1) - 1);
  return invalid("the options are not valid JSON in UTF-8: see line " +
                 std::to_string(std::ranges::count(before, '\n') + 1) + ", column " +
                 std::to_string(before.size() - (before.rfind('\n') + 1) + 1));
}

Result<Json> parseObject(std::string_view text) {
  std::set<std::string> names;
  std::string last_name;
  const auto inspect = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth == 0) return true;
    if (names.empty() && event != Json::parse_event_t::key) {
      throw std::invalid_argument("the options must be one JSON object");
    }
    if (event == Json::parse_event_t::object_start || depth > 2) {
      throw std::invalid_argument("member " + quotedWord(last_name) + " has nested values");
    }
    if (event == Json::parse_event_t::key) {
      last_name = parsed.get<std::string>();
      if (!names.insert(canonical(last_name)).second) {
        throw std::invalid_argument("member " + quotedWord(last_name) + " is given twice");
      }
    }
    return true;
  };

  try {
    Json document = Json::parse(text, inspect, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    if (!document.is_object()) return invalid("the options must be one JSON object");
    return {std::move(document)};
  } catch (const Json::parse_error& failure) {
    return syntaxError(text, failure.byte);
  } catch (const Json::out_of_range&) {
    return invalid("member " + quotedWord(last_name) + " holds too large a number");
  } catch (const std::invalid_argument& refusal) {
    return invalid(refusal.what());
  }
}

/// Some programs write 3 as 3.0.
std::string withoutZeroFraction(std::string number) {
  if (number.ends_with(".0")) number.resize(number.size() - 2);
  return number;
}

/// The value as a URL would give it.
Result<std::string> asText(const Option& option, const Json& value) {
  const auto wrong = [&](const char* wanted) {
    return invalid("option " + std::string(option.name) + " must be " + option.field.accepts +
                   ", as a JSON " + wanted + "; found " + value.type_name());
  };
  switch (option.field.type) {
    case Type::boolean:
      if (!value.is_boolean()) return wrong("boolean");
      return value.dump();
    case Type::number:
      if (!value.is_number()) return wrong("number");
      return withoutZeroFraction(value.dump());
    case Type::list:
      if (value.is_array()) {
        std::string joined;
        for (const auto& item : value) {
          if (!item.is_string()) return wrong("array of strings alone");
          joined += item.get<std::string>() + ',';
        }
        return joined;
      }
      break;
    case Type::string:
      break;
  }
  if (!value.is_string()) return wrong("string");
  return value.get<std::string>();
}

Result<Options> readUrlMember(const Json& document) {
  for (const auto& [name, value] : document.items()) {
    if (canonical(name) != "url") continue;
    if (!value.is_string()) return invalid("member url must be a JSON string");
    return Options::fromUrl(value.get<std::string>());
  }
  return Options{};
}

Result<void> readOtherMembers(const Json& document, Options& options) {
  Settings settings(options);
  for (const auto& [name, value] : document.items()) {
    if (canonical(name) == "url") continue;
    const auto option = findOption(name);
    if (!option.ok()) {
      const std::string hint = suggestion(name, {"url"});
      return hint.empty() ? option.error() : invalid("unknown member " + quotedWord(name) + hint);
    }
    const auto text = asText(**option, value);
    if (!text.ok()) return text.error();
    if (auto stored = settings.set(name, *text); !stored.ok()) return stored;
  }
  return {};
}

}  // namespace
}  // namespace options

Result<Options> Options::fromJson(std::string_view json) {
  if (json.size() > options::text_limit) return options::invalid("the JSON is longer than 1 MiB");
  const auto document = options::parseObject(json);
  if (!document.ok()) return document.error();
  auto parsed = options::readUrlMember(*document);
  if (!parsed.ok()) return parsed;
  if (auto read = options::readOtherMembers(*document, *parsed); !read.ok()) return read.error();
  return parsed;
}

}  // namespace lanyard
