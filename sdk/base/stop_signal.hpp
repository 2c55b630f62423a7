#pragma once

#include <condition_variable>
#include <mutex>

#include "base/clock.hpp"

namespace lanyard {

/// Lets background threads sleep between their steps, and ends that sleep for good.
class StopSignal {
 public:
  /// False if the signal has been raised.
  bool pause(Clock::duration duration) {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, duration, [this] { return raised_; });
  }

  void raise() {
    const std::lock_guard lock(mutex_);
    raised_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool raised_ = false;  // Guarded by mutex_.
};

}  // namespace lanyard
