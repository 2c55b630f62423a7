#pragma once

#include <set>

#include "journal/position.hpp"

namespace lanyard::journal {

/// A reader's place in the log, and what it can vouch for. Each entry names the one before it, so
/// nothing can be trimmed, lost or renumbered unnoticed. No I/O.
class Cursor {
 public:
  /// Starts, or starts again, with the entries after `horizon`.
  void rewind(Stamp horizon);

  /// Goes on from an entry, for a reader who has everything from `known_after` up to it.
  void resume(const Position& entry, Stamp known_after);

  [[nodiscard]] const Position& position() const { return at_; }
  /// Read the entries after this.
  [[nodiscard]] EntryId id() const { return at_.id; }

  /// Moves to the next entry read. False if the log is no longer the one read so far.
  [[nodiscard]] bool advance(const Position& previous, const Position& entry);

  /// Whether a log that ends at `tail`, and whose clock reads `now`, goes on from the cursor.
  [[nodiscard]] bool fits(const Position& tail, Stamp now) const;
  [[nodiscard]] bool reached(const Position& tail) const { return at_.id >= tail.id; }
  /// The log has nothing after the cursor, though it should reach `tail`.
  void skipMissing(const Position& tail);

  /// Entries up to this stamp may have been missed.
  [[nodiscard]] Stamp gapUntil() const { return gap_until_; }

 private:
  Position at_;
  bool on_entry_ = false;
  Stamp gap_until_;
  std::set<Position> rejected_;
};

}  // namespace lanyard::journal
