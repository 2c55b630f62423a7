#include "journal/cursor.hpp"

#include <algorithm>
#include <limits>

namespace lanyard::journal {

void Cursor::rewind(Stamp horizon) {
  at_ = {{horizon, std::numeric_limits<std::uint32_t>::max()}, {}};
  on_entry_ = false;
  gap_until_ = horizon;
  rejected_.erase(rejected_.begin(), rejected_.lower_bound(at_));
}

void Cursor::resume(const Position& entry, Stamp known_after) {
  at_ = entry;
  on_entry_ = true;
  gap_until_ = known_after;
}

bool Cursor::advance(const Position& previous, const Position& entry) {
  if (previous.id > at_.id) {
    gap_until_ = std::max(gap_until_, previous.id.stamp);
  } else if (on_entry_ && previous != at_) {
    // Met again after a rewind, the break is in the log itself, and reading it anew cannot help.
    if (rejected_.insert(entry).second) return false;
    gap_until_ = std::max(gap_until_, Stamp(entry.id.stamp.micros() - 1));
  }
  at_ = entry;
  on_entry_ = true;
  return true;
}

bool Cursor::fits(const Position& tail, Stamp now) const {
  return on_entry_ ? tail == at_ || tail.id > at_.id : now > at_.id.stamp;
}

void Cursor::skipMissing(const Position& tail) {
  gap_until_ = std::max(gap_until_, tail.id.stamp);
  at_ = tail;
  on_entry_ = true;
}

}  // namespace lanyard::journal
