#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanyard::objects {

// S3 and STS answer in XML whose values are all plain text in elements without attributes. An
// error page may be anything at all, so these search where a parser would refuse.

/// The text of every complete element of that name, with its entities decoded.
std::vector<std::string> xmlTexts(std::string_view xml, std::string_view name);
/// The first of them, or nothing.
std::string xmlText(std::string_view xml, std::string_view name);

}  // namespace lanyard::objects
