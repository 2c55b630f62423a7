#include "io/yielding.hpp"

#include <algorithm>
#include <thread>

#include "base/clock.hpp"

namespace lanyard::io {
namespace {

constexpr int most_yields = 8;
constexpr std::chrono::microseconds time_slice{2500};
constexpr unsigned weight_of_lost_slice = 4;
constexpr unsigned disappointments_forgiven = 3;
constexpr unsigned most_disappointments = disappointments_forgiven + 10;

}  // namespace

void Yielding::yieldFor(const Waiter& waiter) noexcept {
  if (waits_to_skip_ > 0) {
    --waits_to_skip_;
    return;
  }
  const Instant too_late = Clock::now() + time_slice;
  for (int yields = 0; yields < most_yields; ++yields) {
    std::this_thread::yield();
    if (Clock::now() > too_late) return disappoint(weight_of_lost_slice);
    if (waiter.signal.load(std::memory_order_relaxed) != Waiter::Signal::none) {
      disappointments_ -= std::min(disappointments_, 1U);
      return;
    }
  }
  disappoint(1);
}

void Yielding::disappoint(unsigned weight) noexcept {
  disappointments_ = std::min(disappointments_ + weight, most_disappointments);
  waits_to_skip_ = 1U << disappointments_ >> disappointments_forgiven;
}

}  // namespace lanyard::io
