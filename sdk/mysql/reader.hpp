#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <vector>

#include "journal/journal.hpp"
#include "mysql/session.hpp"

namespace lanyard::mysql {

/// Reads the log and the cutoffs, on a connection that is opened at the first read. Thread-safe:
/// callers take turns.
class Reader {
 public:
  Reader(const Options& options, const JournalUrl& url)
      : timeout_(options.timeout), session_(options, url) {}

  Result<std::vector<journal::LogEntry>> read(journal::EntryId after,
                                              std::chrono::milliseconds wait);
  Result<std::vector<journal::Cutoff>> cutoffs(Stamp after);
  void close();

 private:
  /// The rows of the last statement.
  Result<Rows> query(const std::string& sql, Instant deadline);
  Reply attempt(const std::string& sql, Instant deadline);
  /// False if the reader was closed first.
  bool sleepUntil(Instant until);
  [[nodiscard]] Error errorOf(const Failure& failure) const;

  const std::chrono::milliseconds timeout_;
  Session session_;  // For whoever set `in_use_`.

  std::mutex mutex_;  // Guards the members below.
  std::condition_variable changed_;
  bool in_use_ = false;
  bool closed_ = false;
};

}  // namespace lanyard::mysql
