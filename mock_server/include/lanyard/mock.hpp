#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lanyard/address.hpp"
#include "lanyard/options.hpp"

/// Storage nodes for tests, inside the test's own process. docs/mock-server.md is the manual.
namespace lanyard::mock {

struct Config {
  std::size_t nodes = 1;
  /// Node i listens on this port plus i. With 0, each node takes a free port.
  std::uint16_t first_port = 0;

  std::string user{};      ///< Empty for the default user. Needs a password.
  std::string password{};  ///< If not empty, connections must send AUTH.

  // What INFO reports, for seeing a client refuse an unsafe store. Nothing is ever evicted.
  bool append_only = true;
  bool evicting = false;

  bool log_requests = true;
  /// A script that runs for longer fails, so that an endless loop cannot hang a test.
  std::chrono::milliseconds script_timeout = std::chrono::seconds(30);
};

/// What a Fault does to a request. Replies to earlier requests are always sent first.
enum class Action : std::uint8_t {
  delay_reply,    ///< Apply it and reply after `delay`. Later replies queue behind this one.
  drop_reply,     ///< Apply it and close the connection.
  swallow_reply,  ///< Apply it. The connection stays open, but does nothing more.
  cut_reply,      ///< Apply it, send half of the reply and close the connection.
  error_reply,    ///< Do not apply it. Reply with the error `text`, such as "LOADING wait".
  raw_reply,      ///< Do not apply it. Send the bytes of `text` as they are.
  hold,           ///< Close the connection, and keep the request for Server::releaseHeld.
};

/// Strikes the next `times` requests that meet all of its conditions. An EVALSHA that could only
/// answer NOSCRIPT meets no fault, so the fault is still there for the EVAL that follows.
struct Fault {
  static constexpr std::size_t always = std::numeric_limits<std::size_t>::max();

  std::optional<std::size_t> node{};  ///< Any node, if not set.
  std::string command{};     ///< In either case. "EVAL" also matches EVALSHA. Any, if empty.
  std::string containing{};  ///< Part of any one argument.
  std::size_t times = 1;

  Action action = Action::drop_reply;
  std::chrono::milliseconds delay{};
  std::string text{};
};

/// An entry of the request log.
struct Request {
  std::size_t node = 0;
  std::uint64_t connection = 0;    ///< Unique within a Server.
  std::vector<std::string> words;  ///< The command's name in upper case, then its arguments.
};

class Databases;

/// A copy of every key, with its time of expiry. Any Server can restore it, any number of times.
class Snapshot {
  friend class Server;
  explicit Snapshot(std::shared_ptr<const Databases> databases)
      : databases_(std::move(databases)) {}

  std::shared_ptr<const Databases> databases_;
};

/// Nodes on 127.0.0.1 that speak RESP2 over one shared store, served by one thread of their own.
///
/// Any thread may call any method, and a call has taken effect when it returns. Nodes are numbered
/// from 0; a number that does not exist throws std::out_of_range.
class Server {
 public:
  /// Throws std::invalid_argument for a wrong Config, std::system_error if a port is taken.
  explicit Server(Config config = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Closes every connection. Clients may outlive the server.
  ~Server();

  // Connecting.

  /// Names every node, and carries the user and password. Does not follow `list` and `unlist`.
  [[nodiscard]] std::string url() const;
  /// For a client that learns the nodes from this server's Membership.
  [[nodiscard]] Options options() const;
  [[nodiscard]] Address address(std::size_t node) const;
  [[nodiscard]] std::size_t nodeCount() const;

  // Failing nodes. The store and the membership stay as they are.

  /// Closes the node's connections, refuses new ones and forgets its scripts. Keeps its port.
  void kill(std::size_t node);
  /// Like SIGSTOP: connections open and stay open, and what they send waits for `revive`.
  void freeze(std::size_t node);
  /// Refuses new connections. The open ones go on.
  void refuse(std::size_t node);
  /// Undoes `kill`, `freeze` and `refuse`.
  void revive(std::size_t node);
  /// Closes the node's connections. It still accepts new ones.
  void disconnect(std::size_t node);

  // Failing requests.

  /// A request suffers only the oldest fault that it meets. Throws std::invalid_argument if
  /// `times` is 0, or the action lacks its `delay` or `text`.
  void inject(Fault fault);
  void clearFaults();
  /// How many injected faults are not yet used up.
  [[nodiscard]] std::size_t pendingFaults() const;
  /// Applies the held requests in order, as if the network had just delivered them, whatever state
  /// their nodes are in. Returns their replies in RESP.
  std::vector<std::string> releaseHeld();

  // Membership. Listeners are called on the caller's thread, and must not call these three.

  /// Starts and lists another node, and returns its number.
  std::size_t addNode();
  /// Takes the node out of the membership. It goes on serving.
  void unlist(std::size_t node);
  void list(std::size_t node);

  // The store.

  /// Moves the clock behind TIME, INFO and expiry, backwards if negative. It keeps running from
  /// there. Throws std::out_of_range if it would leave the years 1970 to 2200.
  void advanceClock(std::chrono::microseconds duration);
  /// Empties every node's script cache.
  void flushScripts();
  [[nodiscard]] Snapshot snapshot() const;
  void restore(const Snapshot& snapshot);
  /// In all databases, without the expired ones.
  [[nodiscard]] std::size_t keyCount() const;

  // Watching.

  /// Oldest first: the last 100,000 requests, or the last 64 MiB if that is fewer. Leaves out
  /// passwords, and the commands that scripts call.
  [[nodiscard]] std::vector<Request> requests() const;
  void clearRequests();
  /// How many connections the node has open.
  [[nodiscard]] std::size_t connections(std::size_t node) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lanyard::mock
