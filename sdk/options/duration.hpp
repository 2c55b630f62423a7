#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace lanyard {

/// Reads a number and a unit: `250ms`, `1.5s`, `2m`, `12h`, `30d`. Nothing for a bare number,
/// whose unit would be a guess, or for a fraction of a millisecond.
std::optional<std::chrono::milliseconds> parseDuration(std::string_view text);

/// In the largest unit that needs no fraction.
std::string formatDuration(std::chrono::milliseconds duration);

}  // namespace lanyard
