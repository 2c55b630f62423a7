#pragma once

#include <memory>

#include "base/clock.hpp"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace lanyard::io {

/// The Asio context, with no thread of its own. One thread at a time may poll or wait.
class Reactor {
 public:
  Reactor();
  ~Reactor();

  /// Runs the handlers that are ready.
  void poll();
  /// As poll, but first sleeps until there is one, `until` passes or `interrupt` is called.
  void wait(Instant until);
  /// From any thread. Also ends a wait that has yet to begin.
  void interrupt();

  boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lanyard::io
