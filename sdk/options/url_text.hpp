#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace lanyard::options {

/// Decodes percent-escapes. A `+` stays a `+`.
std::string unescape(std::string_view text);
/// Escapes all but letters, digits and `-._~`.
std::string escape(std::string_view text);

/// What comes before and after the first `mark`. Without one, everything comes before.
std::pair<std::string_view, std::string_view> cut(std::string_view text, char mark);

struct SchemeAndRest {
  std::string scheme;     ///< In lower case. Empty if the text does not start with `scheme://`.
  std::string_view rest;  ///< What follows the `://`.
};
SchemeAndRest cutScheme(std::string_view url);

/// `[user[:password]@]hosts[/path]`, still escaped. The password may hold any character.
struct Location {
  explicit Location(std::string_view text);

  std::string_view user;
  std::string_view password;
  std::string_view hosts;
  std::string_view path;  ///< Without its first slash, or any at its end.
};

}  // namespace lanyard::options
