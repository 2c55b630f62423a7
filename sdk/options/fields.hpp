#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "options/option.hpp"
#include "options/spelling.hpp"

/// The kinds of field that the table is made of.
namespace lanyard::options {

/// Stores what `read` makes of the text, unless that is std::nullopt.
template <typename Value, typename Read>
auto storing(Value Options::* member, Read read) {
  return [member, read](Options& options, std::string_view text) -> Result<void> {
    auto value = read(text);
    if (!value) return invalid("");
    options.*member = *std::move(value);
    return {};
  };
}

/// Any bytes, kept exactly.
Field text(std::string Options::* member, std::string accepts);
/// Text that is trimmed and must satisfy `valid`.
Field text(std::string Options::* member, std::string accepts, bool (*valid)(std::string_view));
Field flag(bool Options::* member);
Field duration(std::chrono::milliseconds Options::* member, std::chrono::milliseconds least,
               std::chrono::milliseconds most);
Field addresses(std::vector<Address> Options::* member);
/// The path of a file, whose one line is stored.
Field lineOfFile(std::string Options::* member);
/// The same field, but never quoted in a message.
Field unquoted(Field field);

template <typename Number>
Field number(Number Options::* member, std::size_t least, std::size_t most) {
  return {.type = Type::number,
          .accepts = "a whole number from " + std::to_string(least) + " to " + std::to_string(most),
          .parse = storing(member, [](auto typed) { return parseNumber<Number>(trim(typed)); }),
          .in_range = [=](const Options& in) { return in.*member >= least && in.*member <= most; },
          .format = [=](const Options& in) { return std::to_string(in.*member); }};
}

/// Nothing, or a URL that `read` accepts. It may hold a password, so it is never quoted.
template <typename Parsed>
Field url(std::string Options::* member, std::string accepts,
          Result<Parsed> (*read)(std::string_view)) {
  Field field = unquoted(text(member, std::move(accepts)));
  field.is_url = true;
  field.parse = [=](Options& options, std::string_view typed) -> Result<void> {
    const auto parsed = read(typed);
    if (!parsed.ok() && !trim(typed).empty()) return invalid("; " + parsed.error().message);
    options.*member = trim(typed);
    return {};
  };
  field.in_range = [=](const Options& in) { return (in.*member).empty() || read(in.*member).ok(); };
  return field;
}

/// `names` are those of the enumerators, in their order.
template <typename Enum>
Field choice(Enum Options::* member, const std::vector<std::string_view>& names) {
  Field field;
  for (const auto name : names) field.accepts.append(field.accepts.empty() ? "" : " or ") += name;
  field.parse = [=](Options& options, std::string_view typed) -> Result<void> {
    const auto found = std::ranges::find(names, canonical(typed));
    if (found == names.end()) return invalid(suggestion(typed, names));
    options.*member = static_cast<Enum>(found - names.begin());
    return {};
  };
  field.in_range = [=](const Options& in) {
    return static_cast<std::size_t>(in.*member) < names.size();
  };
  field.format = [=](const Options& in) {
    const auto index = static_cast<std::size_t>(in.*member);
    return index < names.size() ? std::string(names[index]) : std::to_string(index);
  };
  return field;
}

}  // namespace lanyard::options
