#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "pool/request.hpp"
#include "journal/position.hpp"

namespace lanyard::revocation {

struct Heartbeat {
  Stamp stamp;
  /// No revocation that was confirmed before the heartbeat comes after this.
  Position tail;
};

struct LogEntry {
  Position previous;
  Position position;
  std::string packed_subjects;
};

/// The journal in the store, as operations for the pool: a clock, a log of the recent window and
/// the latest cutoffs, all in one slot.
class Journal {
 public:
  template <typename T>
  using Operation = pool::Operation<T>;

  explicit Journal(const std::string& key_prefix);

  [[nodiscard]] Operation<Stamp> now() const;
  [[nodiscard]] Operation<Stamp> revoke(std::span<const Principal> principals, Effect effect) const;
  [[nodiscard]] Operation<Verification> verify(const Token& token) const;

  [[nodiscard]] Operation<Heartbeat> heartbeat() const;
  /// The next page of entries. If there is none, waits that long for one.
  [[nodiscard]] Operation<std::vector<LogEntry>> read(EntryId after,
                                                      std::chrono::milliseconds wait) const;

 private:
  [[nodiscard]] pool::Request pruningRequest(pool::Access access, const resp::Script& script) const;

  std::string prefix_;
  topology::Slot slot_;
};

}  // namespace lanyard::revocation
