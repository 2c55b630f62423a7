#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <unordered_set>
#include <vector>

#include "pool/call.hpp"

namespace lanyard::pool {

/// The unfinished calls: by id, by deadline, by when they are to be tried again, and in the order
/// that writes must keep. All calls have one timeout, so ids are in order of deadline too.
class Ledger {
 public:
  /// Gives the call its id, and links a write to the one before it.
  void add(Call& call);
  /// Its riders go with it.
  void remove(Call& call);
  /// The latest unfinished write in this one's line, or null.
  [[nodiscard]] Call* lastInLineOf(Call& write) const {
    const auto last = last_writes_.find(&write);
    return last == last_writes_.end() ? nullptr : *last;
  }
  void addRider(Call& carrier, Call& rider);

  /// Null once the call has ended.
  [[nodiscard]] Call* find(std::uint64_t id) const {
    return id - first_id_ < calls_.size() ? calls_[id - first_id_] : nullptr;
  }
  [[nodiscard]] Call* oldest() const { return calls_.empty() ? nullptr : calls_.front(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  void park(Call& call, Instant retry_at);
  [[nodiscard]] bool anyParked() const { return parked_count_ > 0; }
  /// The ids of the calls due by then, oldest first. Each stays parked until `unpark`.
  std::vector<std::uint64_t> takeDue(Instant now);
  void unpark(Call& call);

 private:
  struct ByLine {
    std::size_t operator()(const Call* call) const {
      return std::hash<std::string_view>()(call->line);
    }
    bool operator()(const Call* one, const Call* other) const { return one->line == other->line; }
  };

  void replaceLastWrite(Call& last, Call* replacement);

  std::deque<Call*> calls_;
  std::uint64_t first_id_ = 1;
  std::size_t size_ = 0;
  std::unordered_set<Call*, ByLine, ByLine> last_writes_;
  std::map<Instant, std::vector<std::uint64_t>> parked_;
  std::size_t parked_count_ = 0;
};

}  // namespace lanyard::pool
