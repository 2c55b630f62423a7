#pragma once

#include <functional>
#include <thread>

namespace lanyard {

/// Starts a thread with all asynchronous signals blocked, so that the application's signals go to
/// its own threads. `name` shows in debuggers and has at most 15 characters.
std::thread startThread(const char* name, std::function<void()> body);

}  // namespace lanyard
