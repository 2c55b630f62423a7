#include "stack/wait.hpp"

#include <algorithm>
#include <thread>

namespace lanyard::stack {

bool waitUntil(const std::function<bool()>& condition, std::chrono::milliseconds timeout) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (auto pause = 1ms; !condition(); pause = std::min(pause * 2, 10ms)) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace lanyard::stack
