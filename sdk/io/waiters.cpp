#include "io/waiters.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

namespace lanyard::io {

Waiter::Signal Waiters::wait(const Waiter& waiter) noexcept {
  auto& wakings = rows_[rowOf(waiter)].wakings;
  for (;;) {
    const std::uint32_t seen = wakings.load();
    const Waiter::Signal signal = waiter.signal.load();
    if (signal != Waiter::Signal::none) return signal;
    syscall(SYS_futex, &wakings, FUTEX_WAIT_BITSET_PRIVATE, seen, nullptr, nullptr, bitOf(waiter));
  }
}

void Waiters::signal(std::span<Waiter* const> waiters, Waiter::Signal signal) noexcept {
  std::array<std::uint32_t, rows> seats{};
  for (Waiter* waiter : waiters) {
    seats[rowOf(*waiter)] |= bitOf(*waiter);
    waiter->signal.store(signal, std::memory_order_release);
  }
  for (std::uint32_t row = 0; row < rows; ++row) {
    if (seats[row] == 0) continue;
    auto& wakings = rows_[row].wakings;
    ++wakings;
    syscall(SYS_futex, &wakings, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, nullptr, nullptr, seats[row]);
  }
}

}  // namespace lanyard::io
