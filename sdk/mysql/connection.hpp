#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/clock.hpp"
#include "mysql/connector.hpp"

namespace lanyard::mysql {

/// Says until when to wait for the server. It is asked again at that time, and gives up by naming
/// a time that has passed.
using Patience = std::function<Instant()>;

/// A connection whose every wait can be given up. The connector runs on a thread of its own, with
/// signals blocked; giving up shuts its socket down, or leaves it behind in a name lookup. For one
/// thread at a time, apart from `interrupt`. After a failure, `drop` it.
class Connection {
 public:
  explicit Connection(Target target) : target_(std::move(target)) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { drop(); }

  /// Open, and not seen to have been closed by the server.
  [[nodiscard]] bool usable() const;
  std::optional<Failure> open(const Patience& patience);
  Reply execute(std::string sql, const Patience& patience);
  /// The server rolls back what was not committed.
  void drop();

  /// From any thread: fails the present wait and all later ones as closed.
  void interrupt();

 private:
  class Line;

  const Target target_;
  std::thread thread_;

  std::mutex mutex_;  // Guards `interrupted_`, and changes of `line_`.
  std::shared_ptr<Line> line_;
  bool interrupted_ = false;
};

}  // namespace lanyard::mysql
