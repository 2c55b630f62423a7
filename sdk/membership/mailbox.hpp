#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace lanyard::membership {

enum class Link : std::uint8_t {
  down,
  up,
  ended,  ///< The handle will never work again.
};

/// What the C client's threads and the session's owner tell the session's thread, and back.
class Mailbox {
 public:
  using Clock = std::chrono::steady_clock;

  struct State {
    Link link = Link::down;
    bool dropped = false;   ///< The link went down, even if it is up again by now.
    bool changed = false;   ///< Something happened that the duty has not yet seen.
    bool answered = false;  ///< The one outstanding request has its reply.
    bool stopping = false;
    bool calling_out = false;  ///< The session's thread is in its owner's code.
    bool finished = false;
  };

  /// Runs `change` under the lock, and returns the state from before.
  template <typename Change>
  State post(Change change) {
    const std::lock_guard lock(mutex_);
    const State before = state_;
    change(state_);
    posted_.notify_all();
    return before;
  }

  /// Waits until `ready` holds or the time is up.
  template <typename Ready>
  State await(Clock::time_point deadline, Ready ready) {
    std::unique_lock lock(mutex_);
    posted_.wait_until(lock, deadline, [&] { return ready(state_); });
    return state_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  State state_;  // Guarded by mutex_.
};

}  // namespace lanyard::membership
