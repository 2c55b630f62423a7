#pragma once

#include <chrono>

namespace lanyard {

/// Deadlines and ages use the local steady clock; order between events comes only from the store.
using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;

}  // namespace lanyard
