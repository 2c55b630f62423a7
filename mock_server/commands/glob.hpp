#pragma once

#include <string_view>

namespace lanyard::mock {

/// The patterns of KEYS: `*`, `?`, `[a-z]`, `[^a]` and `\`. Unlike fnmatch, it takes any bytes.
bool matchesGlob(std::string_view pattern, std::string_view text);

}  // namespace lanyard::mock
