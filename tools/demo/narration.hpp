#pragma once

#include <chrono>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>

#include "stack/wait.hpp"

namespace lanyard::demo {

using Clock = std::chrono::steady_clock;

template <typename... Parts>
void say(const Parts&... parts) {
  (std::cout << ... << parts) << std::endl;
}

inline void require(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error("expected that " + claim);
}

inline void await(const std::function<bool()>& condition, const std::string& claim) {
  require(stack::waitUntil(condition), claim);
}

inline std::string inMillis(Clock::duration duration) {
  return std::to_string(std::chrono::ceil<std::chrono::milliseconds>(duration).count()) + " ms";
}

}  // namespace lanyard::demo
