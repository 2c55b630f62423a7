#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanyard::options {

/// Of ASCII letters, in any locale.
std::string lowerCase(std::string_view text);

/// A name as the table spells it: trimmed, in lower case, with `_` for `-`.
std::string canonical(std::string_view typed);

/// `; did you mean "name"?`, or nothing if no name is near.
std::string suggestion(std::string_view typed, const std::vector<std::string_view>& names);

/// In quotes and cut at the first punctuation, since a mistyped separator leaves the rest of a
/// URL, password included, attached to the word before it.
std::string quotedWord(std::string_view typed);

/// Without the byte order mark that some editors put at the start of a file.
std::string_view withoutBom(std::string_view text);

}  // namespace lanyard::options
