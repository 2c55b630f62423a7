#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "io/loop.hpp"
#include "pool/request.hpp"

namespace lanyard::pool {

class Dispatcher;

/// One request from when it is made until it has a reply or an error. Between `start` and its end
/// it belongs to the Dispatcher.
struct Call : io::Job {
  Call(Dispatcher& call_dispatcher, Result<Request>&& made, Instant call_deadline);
  void start() override;

  Dispatcher& dispatcher;
  Request request;
  Instant deadline;

  std::string reply;
  /// Once the call has ended: why it failed. Before: what last made it go round again.
  std::unique_ptr<Error> error;

  std::uint64_t id = 0;
  std::uint32_t attempt = 0;    // A reply to an earlier one is ignored.
  std::uint32_t setbacks = 0;   // Sets the pause before a resend, and moves it to another front.
  std::uint32_t redirects = 0;  // Since it was last routed by the table.
  std::uint32_t witnesses_left = 0;
  bool parked = false;
  bool unroutable = false;
  bool send_script_text = false;
  Instant retry_at;

  // For Access::write_once.
  bool on_the_wire = false;
  bool maybe_applied = false;  // A copy went unanswered or unconfirmed.
  bool out_of_line = false;    // It, or an earlier write, has to be sent again.
  std::chrono::milliseconds receipt_expiry{};
  bool sealed = false;    // It has been sent, so it takes no more riders.
  std::string_view line;  // Writes in one line keep their order, and can share a script call.
  std::vector<Call*> riders;
  Call* earlier = nullptr;  // The unfinished writes in its line.
  Call* later = nullptr;
};

}  // namespace lanyard::pool
