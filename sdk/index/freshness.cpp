#include "index/freshness.hpp"

#include <algorithm>

namespace lanyard::index {
namespace {

using std::chrono::nanoseconds;

/// The coarse clocks lag by a tick, 10 ms at most, and by a few when ticks come late.
constexpr nanoseconds coarse_lag = std::chrono::milliseconds(100);
/// Keeps the sums below from overflowing.
constexpr nanoseconds longest = std::chrono::years(100);

}  // namespace

void Freshness::extend(std::chrono::steady_clock::time_point until) noexcept {
  // Read before `now`, so that a delay here shortens the limits and never lengthens them.
  const nanoseconds boot(nanosOn(CLOCK_BOOTTIME));
  const nanoseconds wall(nanosOn(CLOCK_REALTIME));
  const nanoseconds now(nanosOn(CLOCK_MONOTONIC));
  const nanoseconds left =
      std::clamp<nanoseconds>(until.time_since_epoch(), now, now + longest) - now;

  boot_limit_.store((boot + left).count(), std::memory_order_release);
  wall_limit_seconds_.store(
      std::chrono::floor<std::chrono::seconds>(wall + left - coarse_lag).count(),
      std::memory_order_release);
  monotonic_limit_.store((now + left).count(), std::memory_order_release);
  coarse_limit_.store((now + left - coarse_lag).count(), std::memory_order_release);
}

void Freshness::end() noexcept {
  monotonic_limit_.store(passed);
  coarse_limit_.store(passed);
}

bool Freshness::holdsPrecisely() const noexcept {
  return nanosOn(CLOCK_MONOTONIC) < monotonic_limit_.load(std::memory_order_acquire) &&
         nanosOn(CLOCK_BOOTTIME) < boot_limit_.load(std::memory_order_acquire);
}

}  // namespace lanyard::index
