#pragma once

#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "stack/port.hpp"
#include "stack/shell.hpp"
#include "stack/socket.hpp"

namespace lanyard::test {

/// A loopback TCP relay in front of a server, for faults of the network. Thread-safe.
///
/// A `marker` picks the request that a fault strikes: the next one that contains it. Use part of a
/// key or value, or else a handshake or the feed may be struck in its place.
class Relay {
 public:
  struct Transcript {
    std::string requests;
    std::string replies;
  };

  explicit Relay(Address server);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  [[nodiscard]] Address address() const { return port_.address(); }
  [[nodiscard]] std::string url() const { return "redis://" + address().toString(); }

  /// Passes nothing on, not even a close, until `thaw`. New connections are still accepted.
  void freeze();
  /// Freezes just before it would pass the request on, unless `thaw` comes first.
  void freezeAt(std::string marker);
  void thaw();
  /// Closes every present connection, and loses what a freeze held back. New ones work.
  void cut();

  /// Delivers the request, and closes its connection when the server starts to answer.
  void dropNextReply(std::string marker = {});
  /// Keeps the request, with any that were sent together with it, and closes its connection.
  void holdNextRequest(std::string marker = {});
  /// Sends what was kept on a new connection, without AUTH or SELECT, and returns the replies.
  std::vector<stack::Reply> deliverHeld();

  /// Starts a new transcript of the bytes that are passed on.
  void record();
  [[nodiscard]] Transcript transcript() const;
  /// Ends the transcript.
  void stopRecording();

  [[nodiscard]] bool frozen() const;
  [[nodiscard]] bool holding() const;
  [[nodiscard]] std::size_t droppedReplies() const;
  [[nodiscard]] std::size_t acceptedConnections() const;

 private:
  struct Link;

  void acceptAll();
  void serve(Link& link);
  void carryRequests(Link& link);
  void carryReplies(Link& link);
  void hold(const Link& link, std::string requests);
  std::unique_lock<std::mutex> waitForThaw(const Link& link);

  const Address server_;
  const stack::Port port_;
  const stack::Socket listener_;

  mutable std::mutex mutex_;  // Guards what follows, and each link's flags.
  std::condition_variable changed_;
  std::list<Link> links_;
  bool frozen_ = false;
  std::optional<std::string> drop_marker_;
  std::optional<std::string> hold_marker_;
  std::optional<std::string> freeze_marker_;
  std::optional<Transcript> transcript_;
  std::string held_;
  std::size_t dropped_ = 0;
  std::size_t accepted_ = 0;

  std::thread acceptor_;
};

}  // namespace lanyard::test
