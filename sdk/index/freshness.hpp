#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <limits>

namespace lanyard::index {

/// A deadline that is cheap to test, and that passes while the process is frozen or the machine
/// suspended.
///
/// The monotonic clock and the boot clock decide, but they are slow to read. So `review` notes the
/// wall clock's second whenever they show that the deadline is well ahead, and a test that finds
/// the same or the next second needs nothing more. A step of the wall clock only sends tests to the
/// slow clocks, unless it undoes, to the second, a freeze during which the deadline passed.
class Freshness {
 public:
  // Calls to these four must not overlap.

  /// What was written before this is visible to a thread that finds holds() true because of it.
  void extend(std::chrono::steady_clock::time_point until) noexcept;
  /// Keeps tests cheap. Call it several times a second.
  void review() noexcept;
  void end() noexcept;
  /// Takes over the deadline. Nobody else may be using this object yet.
  void copy(const Freshness& other) noexcept;

  [[nodiscard]] bool holds() const noexcept {
    return surelyHoldsAt(std::time(nullptr)) || holdsFor({});
  }

  /// False says nothing.
  [[nodiscard]] bool surelyHoldsAt(std::time_t second) const noexcept {
    return static_cast<std::uint64_t>(second) - safe_second_.load(std::memory_order_acquire) <
           safe_seconds;
  }

 private:
  static constexpr std::int64_t passed = std::numeric_limits<std::int64_t>::min();
  static constexpr std::uint64_t no_second = std::uint64_t{1} << 63U;
  static constexpr std::uint64_t safe_seconds = 2;

  [[nodiscard, gnu::cold]] bool holdsFor(std::chrono::nanoseconds longer) const noexcept;

  std::atomic<std::uint64_t> safe_second_{no_second};
  std::atomic<std::int64_t> monotonic_limit_{passed};
  std::atomic<std::int64_t> boot_limit_{passed};
};

}  // namespace lanyard::index
