#include "index/freshness.hpp"

#include <algorithm>

namespace lanyard::index {
namespace {

using std::chrono::nanoseconds;

/// std::time lags by a tick, 10 ms at most, and by a few when ticks come late.
constexpr nanoseconds coarse_lag = std::chrono::milliseconds(100);
/// Keeps the sums below from overflowing.
constexpr nanoseconds longest = std::chrono::years(100);

nanoseconds timeOn(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + nanoseconds(now.tv_nsec);
}

}  // namespace

void Freshness::extend(std::chrono::steady_clock::time_point until) noexcept {
  // Read before `now`, so that a delay here shortens the limit and never lengthens it.
  const nanoseconds boot = timeOn(CLOCK_BOOTTIME);
  const nanoseconds now = timeOn(CLOCK_MONOTONIC);
  const nanoseconds left =
      std::clamp<nanoseconds>(until.time_since_epoch(), now, now + longest) - now;

  boot_limit_.store((boot + left).count(), std::memory_order_release);
  monotonic_limit_.store((now + left).count(), std::memory_order_release);
  review();
}

void Freshness::review() noexcept {
  const auto second = static_cast<std::uint64_t>(std::time(nullptr));
  const auto safe = holdsFor(std::chrono::seconds(safe_seconds) + coarse_lag) ? second : no_second;
  // A store would take the cache line from every reader.
  if (safe_second_.load() != safe) safe_second_.store(safe);
}

void Freshness::end() noexcept {
  monotonic_limit_.store(passed);
  safe_second_.store(no_second);
}

void Freshness::copy(const Freshness& other) noexcept {
  safe_second_ = other.safe_second_.load();
  monotonic_limit_ = other.monotonic_limit_.load();
  boot_limit_ = other.boot_limit_.load();
}

bool Freshness::holdsFor(nanoseconds longer) const noexcept {
  return (timeOn(CLOCK_MONOTONIC) + longer).count() <
             monotonic_limit_.load(std::memory_order_acquire) &&
         (timeOn(CLOCK_BOOTTIME) + longer).count() < boot_limit_.load(std::memory_order_acquire);
}

}  // namespace lanyard::index
