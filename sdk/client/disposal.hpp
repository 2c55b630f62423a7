#pragma once

#include <memory>

#include "base/thread.hpp"

namespace lanyard {

/// For the destructor of a Client or a Publisher.
template <typename Parts>
void dispose(std::unique_ptr<Parts>& parts) {
  if (!parts) return;
  // A callback may hold the last reference to its owner, and a thread cannot wait for itself.
  if (parts->backends.onCallbackThread()) {
    startThread("lanyard-close", [orphan = parts.release()] { delete orphan; }).detach();
  } else {
    // Before `parts` is cleared: the last callbacks may still use their owner.
    parts->close();
  }
}

}  // namespace lanyard
