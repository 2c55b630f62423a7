#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mysql/failure.hpp"
#include "options/journal_url.hpp"

struct st_mysql;  // NOLINT(readability-identifier-naming): the connector's name

namespace lanyard::mysql {

struct Target {
  JournalUrl url;
  std::string ca_file;  ///< Empty: the system's authorities.
  /// For each of the host's addresses to accept a connection.
  std::chrono::milliseconds dial_timeout;
};

/// NULL is read as an empty string.
using Row = std::vector<std::string>;
using Rows = std::vector<Row>;

struct Reply {
  std::vector<Rows> results;       ///< Of the statements that return rows.
  std::optional<Failure> failure;  ///< The statements after the one that failed were not run.
};

/// One connection of MariaDB Connector/C. Its calls block for as long as the server or the name
/// service likes, and may raise SIGPIPE on the calling thread, so only Connection uses it.
class Connector {
 public:
  /// Is shown each socket while it connects. False refuses it.
  using SocketWatcher = std::function<bool(int socket)>;

  Connector();
  Connector(const Connector&) = delete;
  Connector& operator=(const Connector&) = delete;
  ~Connector();

  Reply connect(const Target& target, const SocketWatcher& watcher);
  /// Statements, with semicolons between them, in one round trip.
  Reply execute(const std::string& sql);

 private:
  [[nodiscard]] bool configure(const Target& target);
  [[nodiscard]] Failure lastFailure(Phase phase) const;

  st_mysql* handle_ = nullptr;
};

}  // namespace lanyard::mysql
