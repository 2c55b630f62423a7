#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>

namespace lanyard::io {

/// Where one blocked caller sleeps. A bare futex, because the caller may destroy it the moment it
/// is signalled, which std::atomic::notify_one and semaphores do not allow.
class Waiter {
 public:
  enum class Signal : std::uint32_t { none, done, drive };

  Signal wait() noexcept {
    for (;;) {
      const Signal signal = signal_.load(std::memory_order_acquire);
      if (signal != Signal::none) return signal;
      syscall(SYS_futex, &signal_, FUTEX_WAIT_PRIVATE, Signal::none, nullptr, nullptr, 0);
    }
  }

  void signal(Signal signal) noexcept {
    void* const word = &signal_;
    signal_.store(signal, std::memory_order_release);
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
  }

 private:
  std::atomic<Signal> signal_{Signal::none};
};

}  // namespace lanyard::io
