#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <limits>

namespace lanyard::index {

/// A deadline that is cheap to test and that also passes while the machine is suspended.
///
/// The monotonic clock and the boot clock decide. They are slow to read, so they are asked only
/// in the last second or so by the coarse monotonic clock, or when the wall clock suggests a
/// suspension. A step of the wall clock can therefore cost time, but makes no answer wrong by
/// itself.
class Freshness {
 public:
  /// What was written before this is visible to a thread that finds holds() true because of it.
  /// Calls to extend() and end() must not overlap.
  void extend(std::chrono::steady_clock::time_point until) noexcept;
  void end() noexcept;
  /// Takes over the deadline. Nobody else may be using this object yet.
  void copy(const Freshness& other) noexcept;

  [[nodiscard, gnu::always_inline]] bool holds() const noexcept {
    timespec coarse;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &coarse);
    if (coarse.tv_sec < coarse_limit_seconds_.load(std::memory_order_acquire) &&
        std::time(nullptr) < wall_limit_seconds_.load(std::memory_order_acquire)) [[likely]] {
      return true;
    }
    return holdsPrecisely();
  }

 private:
  static constexpr std::int64_t passed = std::numeric_limits<std::int64_t>::min();

  [[nodiscard, gnu::cold]] bool holdsPrecisely() const noexcept;

  std::atomic<std::int64_t> coarse_limit_seconds_{passed};
  std::atomic<std::int64_t> wall_limit_seconds_{passed};
  std::atomic<std::int64_t> monotonic_limit_{passed};
  std::atomic<std::int64_t> boot_limit_{passed};
};

}  // namespace lanyard::index
