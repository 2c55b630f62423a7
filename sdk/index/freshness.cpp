#include "index/freshness.hpp"

#include <algorithm>

namespace lanyard::index {
namespace {

using std::chrono::nanoseconds;

/// The coarse clocks lag by a tick, 10 ms at most, and by a few when ticks come late.
constexpr nanoseconds coarse_lag = std::chrono::milliseconds(100);
/// Keeps the sums below from overflowing.
constexpr nanoseconds longest = std::chrono::years(100);

nanoseconds timeOn(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + nanoseconds(now.tv_nsec);
}

std::int64_t coarseLimit(nanoseconds limit) {
  return std::chrono::floor<std::chrono::seconds>(limit - coarse_lag).count();
}

}  // namespace

void Freshness::extend(std::chrono::steady_clock::time_point until) noexcept {
  // Read before `now`, so that a delay here shortens the limits and never lengthens them.
  const nanoseconds boot = timeOn(CLOCK_BOOTTIME);
  const nanoseconds wall = timeOn(CLOCK_REALTIME);
  const nanoseconds now = timeOn(CLOCK_MONOTONIC);
  const nanoseconds left =
      std::clamp<nanoseconds>(until.time_since_epoch(), now, now + longest) - now;

  boot_limit_.store((boot + left).count(), std::memory_order_release);
  wall_limit_seconds_.store(coarseLimit(wall + left), std::memory_order_release);
  monotonic_limit_.store((now + left).count(), std::memory_order_release);
  coarse_limit_seconds_.store(coarseLimit(now + left), std::memory_order_release);
}

void Freshness::end() noexcept {
  monotonic_limit_.store(passed);
  coarse_limit_seconds_.store(passed);
}

void Freshness::copy(const Freshness& other) noexcept {
  coarse_limit_seconds_ = other.coarse_limit_seconds_.load();
  wall_limit_seconds_ = other.wall_limit_seconds_.load();
  monotonic_limit_ = other.monotonic_limit_.load();
  boot_limit_ = other.boot_limit_.load();
}

bool Freshness::holdsPrecisely() const noexcept {
  return timeOn(CLOCK_MONOTONIC).count() < monotonic_limit_.load(std::memory_order_acquire) &&
         timeOn(CLOCK_BOOTTIME).count() < boot_limit_.load(std::memory_order_acquire);
}

}  // namespace lanyard::index
