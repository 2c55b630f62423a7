#pragma once

#include <chrono>
#include <deque>

#include "base/clock.hpp"

namespace lanyard::node {

/// Counts one node's failures. Enough of them within the window make it unhealthy, and it stays
/// so until it answers a probe.
class Health {
 public:
  Health(unsigned failure_limit, std::chrono::milliseconds window)
      : failure_limit_(failure_limit), window_(window) {}

  void recordFailure(Instant now) {
    failures_.push_back(now);
    while (failures_.size() > failure_limit_ || now - failures_.front() > window_) {
      failures_.pop_front();
    }
    if (failures_.size() == failure_limit_) healthy_ = false;
  }

  /// A healthy node keeps its count: answering between failures does not excuse them.
  void recordAnswer() {
    if (!healthy_) failures_.clear();
    healthy_ = true;
  }

  [[nodiscard]] bool healthy() const { return healthy_; }

 private:
  unsigned failure_limit_;
  std::chrono::milliseconds window_;
  std::deque<Instant> failures_;
  bool healthy_ = true;
};

}  // namespace lanyard::node
