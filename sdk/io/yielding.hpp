#pragma once

#include "io/waiters.hpp"

namespace lanyard::io {

/// Whether a thread yields a few times before it sleeps, learnt from how that has gone.
///
/// When callers outnumber cores and replies are quick, the reply has come by the time that the
/// others have had their turn, which spares a sleep and a wake-up: most of a call's cost. But with
/// a distant store yielding only burns time, and beside busy threads it gives away a whole time
/// slice. So each disappointment doubles the number of waits that go straight to sleep.
class Yielding {
 public:
  void yieldFor(const Waiter& waiter) noexcept;

 private:
  void disappoint(unsigned weight) noexcept;

  unsigned disappointments_ = 0;
  unsigned waits_to_skip_ = 0;
};

}  // namespace lanyard::io
