#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

namespace lanyard::io {

/// One blocked caller. It may be destroyed the moment that it has its signal.
struct Waiter {
  enum class Signal : std::uint8_t { none, done, drive };

  std::atomic<Signal> signal{Signal::none};
  /// Callers that arrive together take consecutive seats.
  std::uint32_t seat = 0;
};

/// Where blocked callers sleep. A row of 32 seats shares one futex, so the callers of one batch
/// are woken by one or two system calls, and the first of them cannot preempt the waking thread
/// before it has woken the rest.
class Waiters {
 public:
  Waiter::Signal wait(const Waiter& waiter) noexcept;
  void signal(std::span<Waiter* const> waiters, Waiter::Signal signal) noexcept;

 private:
  static constexpr std::uint32_t seats_per_row = 32;
  static constexpr std::uint32_t rows = 64;

  struct alignas(64) Row {
    std::atomic<std::uint32_t> wakings{0};
  };

  static std::uint32_t rowOf(const Waiter& waiter) { return waiter.seat / seats_per_row % rows; }
  static std::uint32_t bitOf(const Waiter& waiter) { return 1U << (waiter.seat % seats_per_row); }

  std::array<Row, rows> rows_;
};

}  // namespace lanyard::io
