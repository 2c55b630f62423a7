#pragma once

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <initializer_list>

namespace lanyard::cli {

/// Holds signals back for the rest of the process's life, to be collected here.
class StopSignals {
 public:
  StopSignals(std::initializer_list<int> numbers) {
    sigemptyset(&signals_);
    for (const int number : numbers) sigaddset(&signals_, number);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  [[nodiscard]] bool arriveWithin(std::chrono::nanoseconds time) const {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
    const timespec timeout{seconds.count(), (time - seconds).count()};
    return sigtimedwait(&signals_, nullptr, &timeout) > 0;
  }

  void await() const {
    int number = 0;
    sigwait(&signals_, &number);
  }

 private:
  sigset_t signals_{};
};

}  // namespace lanyard::cli
