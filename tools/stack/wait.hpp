#pragma once

#include <chrono>
#include <functional>

namespace lanyard::stack {

/// Long enough for a busy machine under a sanitizer. Only a failure waits this long.
inline constexpr std::chrono::seconds patience{30};

/// Polls the condition. False if it did not hold within the timeout.
[[nodiscard]] bool waitUntil(const std::function<bool()>& condition,
                             std::chrono::milliseconds timeout = patience);

}  // namespace lanyard::stack
