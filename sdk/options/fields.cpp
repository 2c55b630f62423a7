#include "options/fields.hpp"

#include <optional>

#include "options/duration.hpp"
#include "options/ensemble.hpp"
#include "options/file.hpp"

namespace lanyard::options {
namespace {

std::optional<bool> parseFlag(std::string_view typed) {
  const std::string word = canonical(typed);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return std::nullopt;
}

}  // namespace

Field text(std::string Options::* member, std::string accepts) {
  return {.accepts = std::move(accepts),
          .parse = storing(member, [](auto typed) { return std::optional<std::string>(typed); }),
          .format = [=](const Options& in) { return in.*member; }};
}

Field text(std::string Options::* member, std::string accepts, bool (*valid)(std::string_view)) {
  Field field = text(member, std::move(accepts));
  field.parse = storing(member, [](auto typed) { return std::optional<std::string>(trim(typed)); });
  field.in_range = [=](const Options& in) { return valid(in.*member); };
  return field;
}

Field flag(bool Options::* member) {
  return {.type = Type::boolean,
          .accepts = "true or false",
          .parse = storing(member, parseFlag),
          .format = [=](const Options& in) { return std::string(in.*member ? "true" : "false"); }};
}

Field duration(std::chrono::milliseconds Options::* member, std::chrono::milliseconds least,
               std::chrono::milliseconds most) {
  return {.accepts = "a duration from " + formatDuration(least) + " to " + formatDuration(most),
          .parse = [=](Options& options, std::string_view typed) -> Result<void> {
            const auto value = parseDuration(typed);
            if (!value) return invalid("; write a number and a unit: ms, s, m, h or d");
            options.*member = *value;
            return {};
          },
          .in_range = [=](const Options& in) { return in.*member >= least && in.*member <= most; },
          .format = [=](const Options& in) { return formatDuration(in.*member); }};
}

Field addresses(std::vector<Address> Options::* member) {
  const auto reads_back = [](const Address& node) { return Address::parse(node.toString()).ok(); };
  return {
      .type = Type::list,
      .accepts = "a list of host, host:port or [IPv6]:port, with ports from 1 to 65535",
      .parse = storing(member, [](auto typed) { return parseAddresses(typed, default_node_port); }),
      .in_range = [=](const Options& in) { return std::ranges::all_of(in.*member, reads_back); },
      .format = [=](const Options& in) { return formatAddresses(in.*member); },
      .quotable = false};
}

Field lineOfFile(std::string Options::* member) {
  return {.accepts = "the path of a file of one line",
          .parse = [=](Options& options, std::string_view path) -> Result<void> {
            auto line = readLine(path);
            if (!line.ok()) return invalid("; " + line.error().message);
            options.*member = std::move(*line);
            return {};
          },
          .quotable = false};
}

Field unquoted(Field field) {
  field.quotable = false;
  return field;
}

}  // namespace lanyard::options
