#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "lanyard/revocation.hpp"

namespace lanyard::chunks {

// A window is known by its first stamp, a multiple of its length.
inline constexpr std::chrono::microseconds window_length = std::chrono::minutes(30);

inline Stamp windowOf(Stamp stamp) {
  return Stamp(stamp.micros() - stamp.micros() % window_length.count());
}

/// Whether the window has stamps after the horizon.
inline bool isLive(Stamp window, Stamp horizon) {
  return window.micros() + window_length.count() - 1 > horizon.micros();
}

/// Such as `20240131T2330Z.chunk`.
std::string chunkName(Stamp window);
/// Nothing unless chunkName gives exactly this for some window.
std::optional<Stamp> windowNamed(std::string_view name);

}  // namespace lanyard::chunks
