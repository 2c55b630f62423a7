#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "io/stream.hpp"
#include "lanyard/options.hpp"
#include "node/pipeline.hpp"

namespace lanyard::node {

class Connection;
class Node;

/// What all the nodes of one pool share.
struct Context {
  const Options& options;
  io::Network network;
  /// Connections with something to send. They are flushed together, so that each sends once.
  std::vector<Connection*> unflushed{};
  /// Set when a node answers an inspection, fails or is doubted.
  bool nodes_changed = false;

  void flush();
};

/// Whoever sends tickets. Called on the loop; may send more, but must not close a connection.
class Caller {
 public:
  virtual ~Caller() = default;
  /// Appends one command, or returns false if the ticket is no longer wanted.
  virtual bool encode(Node& node, const Ticket& ticket, std::string& out) = 0;
  virtual void onReply(Node& node, const Ticket& ticket, resp::Frame reply, bool guard_passed) = 0;
  /// There will be no reply. The command may or may not have been sent.
  virtual void onLost(Node& node, const Ticket& ticket, const Error& cause) = 0;
};

/// A Pipeline over a Stream that opens when there is something to send.
class Connection final : io::Stream::Listener, Pipeline::Sender {
 public:
  /// With `replica_reads`, a replica in a Cluster serves it rather than redirect it.
  Connection(Context& context, Node& node, Caller& caller, bool replica_reads = false);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override;

  void send(const Ticket& ticket);
  void setGuard(const Guard& guard) { guard_ = guard; }
  /// Every ticket is lost, and the node is not blamed.
  void close(const Error& cause);

  /// How long work has been outstanding with no byte moving.
  [[nodiscard]] Clock::duration silence(Instant now) const;
  void failIfStalled(Instant now);
  /// For when it was this process that stood still.
  void forgiveSilence(Instant now);

  [[nodiscard]] bool idle() const { return pipeline_.idle(); }
  [[nodiscard]] bool connected() const { return stream_.has_value(); }

 private:
  friend struct Context;

  void onOpen() override;
  void onBytes(std::string_view bytes) override;
  void onWritten() override;
  void onBroken(Error error) override;
  bool encode(const Ticket& ticket, std::string& out) override;
  void onReply(const Ticket& ticket, resp::Frame reply, bool guard_passed) override;

  void wantFlush();
  void flush();
  void fail(Error error);

  Context& context_;
  Node& node_;
  Caller& caller_;
  bool replica_reads_;
  Guard guard_;
  Pipeline pipeline_{*this};
  std::optional<io::Stream> stream_;
  std::string output_;
  Instant silent_since_;
  Instant blocked_until_;
  bool open_ = false;
  bool answered_ = false;
  bool flush_wanted_ = false;
};

}  // namespace lanyard::node
