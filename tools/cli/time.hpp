#pragma once

#include <string>
#include <string_view>

#include "lanyard/result.hpp"
#include "lanyard/revocation.hpp"

namespace lanyard::cli {

/// Reads RFC 3339 or Unix seconds. Rounds down to a microsecond, which errs towards revoked.
Result<Stamp> parseTime(std::string_view text);

/// RFC 3339 in UTC, with microseconds.
std::string formatTime(Stamp stamp);

}  // namespace lanyard::cli
