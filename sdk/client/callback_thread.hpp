#pragma once

#include <chrono>
#include <utility>

#include "io/loop.hpp"

namespace lanyard {

/// A loop with no I/O, for the callbacks of a client that has no pool to run them.
class CallbackThread final : io::Loop::Engine {
 public:
  explicit CallbackThread(LogSink log) : loop_(*this, std::move(log)) { loop_.start(); }
  ~CallbackThread() override { loop_.stop(); }

  io::Loop& loop() { return loop_; }

 private:
  // Whatever is handed to the loop wakes it.
  Instant step() override { return Clock::now() + std::chrono::hours(1); }

  io::Loop loop_;
};

}  // namespace lanyard
