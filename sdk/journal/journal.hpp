#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "journal/position.hpp"
#include "lanyard/callback.hpp"

namespace lanyard::journal {

struct Heartbeat {
  Stamp stamp;
  /// Confirmed, like every entry before it. No revocation up to `stamp` comes after it.
  Position tail;
};

struct LogEntry {
  Position previous;
  Position position;
  std::string packed_subjects;
};

struct Cutoff {
  std::string subject;  ///< As Subject::encode gives it.
  Stamp stamp;
};

/// The source of truth for revocations: one clock, a log of the recent window, and the latest
/// cutoff of each subject. Thread-safe. Arguments have been checked, and are copied before a method
/// returns. Client documents what the first three mean, and Callback where callbacks run.
class Journal {
 public:
  virtual ~Journal() = default;

  virtual Result<Stamp> now() = 0;
  virtual Result<Stamp> revoke(std::span<const Principal> principals, Effect effect) = 0;
  virtual Result<Verification> verify(const Token& token) = 0;

  virtual void asyncNow(Callback<Stamp> done) = 0;
  virtual void asyncRevoke(std::span<const Principal> principals, Effect effect,
                           Callback<Stamp> done) = 0;
  virtual void asyncVerify(const Token& token, Callback<Verification> done) = 0;

  /// Takes a stamp, and drops some of what has outlived its retention.
  virtual Result<Heartbeat> heartbeat() = 0;
  /// The next page of entries. If there is none, waits up to `wait` for one.
  virtual Result<std::vector<LogEntry>> read(EntryId after, std::chrono::milliseconds wait) = 0;
  /// The next page of cutoffs later than `after`, in order of stamp. A page never ends in the
  /// middle of a stamp, and is empty only at the end.
  virtual Result<std::vector<Cutoff>> cutoffs(Stamp after) = 0;

  /// The 16-byte key of the chunk set, which becomes `proposed` if the journal has none. Kept here
  /// so that chunks rebuilt in an emptied bucket suit the clients that are running.
  virtual Result<std::string> chunkKey(const std::string& proposed) = 0;

  /// Gives pending calls that long to finish, then fails them and later ones as closed.
  virtual void close(std::chrono::milliseconds grace) = 0;
};

}  // namespace lanyard::journal
