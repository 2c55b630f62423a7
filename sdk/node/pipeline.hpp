#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanyard/limits.hpp"
#include "lanyard/result.hpp"
#include "resp/frame.hpp"
#include "resp/scanner.hpp"

namespace lanyard::node {

/// One attempt at one request. It names the request rather than pointing to it, so that a request
/// which has ended keeps its place in line and its late reply goes to nobody.
struct Ticket {
  std::uint64_t request = 0;
  std::uint32_t attempt = 0;
  std::chrono::duration<std::uint16_t, std::milli> blocks_for{};  ///< At most, on the server.
  bool asking = false;                                            ///< Follows an ASK redirect.
};

/// A command sent after each batch. The batch's replies count only if it passes.
struct Guard {
  unsigned replicas = 0;  ///< WAIT: this many replicas have the batch's writes.
  std::chrono::milliseconds patience{};
  bool primary = false;  ///< ROLE: the reads were not served by a node that has been demoted.
};

/// Pairs the requests of one connection with their replies. Bytes in and out, and no I/O.
class Pipeline {
 public:
  class Sender {
   public:
    virtual ~Sender() = default;
    /// Appends one command, or returns false if the ticket is no longer wanted.
    virtual bool encode(const Ticket& ticket, std::string& out) = 0;
    virtual void onReply(const Ticket& ticket, resp::Frame reply, bool guard_passed) = 0;
  };

  explicit Pipeline(Sender& sender) : sender_(sender) {}

  void enqueue(const Ticket& ticket) { queued_.push_back(ticket); }

  /// Starts a connection: nothing else is sent until each of these has been accepted.
  void greet(const std::vector<std::string>& commands, std::string& out);
  [[nodiscard]] bool canSend() const;
  /// Appends what is queued, up to a bound. Says how long the server may block on it.
  std::chrono::milliseconds send(const Guard& guard, std::string& out);
  /// After an error the connection must be dropped.
  std::optional<Error> receive(std::string_view bytes);
  /// Empties the pipeline for a new connection, and returns the tickets that got no reply.
  std::vector<Ticket> abandon();

  [[nodiscard]] bool awaitsReplies() const { return !expected_.empty(); }
  [[nodiscard]] bool idle() const { return expected_.empty() && queued_.empty(); }

 private:
  enum class Kind : std::uint8_t { greeting, ignored, reply, guarded_reply, wait, role };

  struct Expected {
    Kind kind;
    Ticket ticket{};
    unsigned replicas = 0;
  };

  struct Held {
    Ticket ticket;
    std::size_t size;
  };

  void appendGuard(const Guard& guard, std::string& out);
  std::optional<Error> consume(std::string_view& bytes);
  std::optional<Error> accept(resp::Frame reply);
  void releaseHeld(bool guard_passed);

  Sender& sender_;
  std::deque<Ticket> queued_;
  std::deque<Expected> expected_;
  // Greetings, or a WAIT. Writes gather meanwhile, and share the next WAIT.
  std::size_t barriers_ = 0;
  std::vector<Held> held_;
  std::string held_bytes_;
  std::string partial_reply_;
  resp::Scanner scanner_{limits::reply_bytes};
};

}  // namespace lanyard::node
