#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include "lanyard/options.hpp"
#include "lanyard/revocation.hpp"
#include "mysql/connection.hpp"

namespace lanyard::mysql {

/// The server ends a transaction whose client has been silent for so long.
inline constexpr std::chrono::seconds longest_silence{2};

/// A connection to a server that has been found fit, with the schema in place and `@ns` set to the
/// namespace. A failure closes it, and the next use opens another. Threads are as for Connection.
class Session {
 public:
  Session(const Options& options, const JournalUrl& url);

  [[nodiscard]] const Address& server() const { return server_; }

  /// Connects, unless it is connected.
  std::optional<Failure> prepare(const Patience& patience);
  /// After `prepare`, or an `execute` that succeeded.
  Reply execute(std::string sql, const Patience& patience);
  void drop() { connection_.drop(); }
  void interrupt() { connection_.interrupt(); }

  [[nodiscard]] std::size_t packetBytes() const { return packet_bytes_; }

  /// The server's clock read this at some moment before now.
  void noteServerTime(Stamp time);
  [[nodiscard]] bool knowsServerTime() const;
  /// What the server's clock will read then, at the least.
  [[nodiscard]] Stamp serverTimeAt(Instant instant) const;

 private:
  std::optional<Failure> open(const Patience& patience);
  std::optional<Failure> judgeServer(const Row& settings);

  const Address server_;
  const Durability durability_;
  const std::string set_up_;
  Connection connection_;
  std::size_t packet_bytes_ = 0;
  Stamp server_time_;
  Instant server_time_noted_;
};

}  // namespace lanyard::mysql
