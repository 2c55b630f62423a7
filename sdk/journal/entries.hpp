#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "lanyard/revocation.hpp"

namespace lanyard::journal {

/// Longer than the window, so that trimming never overtakes a reader who is loading it.
inline constexpr std::chrono::microseconds log_age = revocation_window + std::chrono::hours(1);
inline constexpr std::size_t link_length = 11;

/// Where the window starts when the journal's clock reads `now`.
inline Stamp horizonAt(Stamp now) {
  return std::max(Stamp(now.time() - revocation_window), Stamp());
}

/// The packed subjects of one revocation, a string of about 16 KiB at most for each log entry.
std::vector<std::string> packEntries(std::span<const Principal> principals, Effect effect);

}  // namespace lanyard::journal
