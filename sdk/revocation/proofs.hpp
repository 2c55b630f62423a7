#pragma once

#include <mutex>
#include <optional>

#include "base/clock.hpp"
#include "chunks/reader.hpp"
#include "index/index.hpp"

namespace lanyard::revocation {

/// What the journal and the chunks have each shown about the index. Either proof suffices, so the
/// index is vouched for by the one that lasts longer. Thread-safe.
class Proofs {
 public:
  explicit Proofs(index::Index& index) : index_(index) {}

  void fromJournal(Instant fresh_until, Stamp horizon, Stamp gap_until);
  void fromChunks(const chunks::Coverage& coverage);
  /// The chunks are another journal's. Withdraws their proof, and takes no more.
  void disownChunks();

  [[nodiscard]] Instant journalFreshUntil() const;
  [[nodiscard]] Instant chunksFreshUntil() const;
  [[nodiscard]] std::optional<chunks::Coverage> coverage() const;

 private:
  index::Index& index_;

  mutable std::mutex mutex_;  // Guards the members below.
  Instant journal_fresh_until_ = Instant::min();
  Instant chunks_fresh_until_ = Instant::min();
  std::optional<chunks::Coverage> coverage_;
  bool disowned_ = false;
};

}  // namespace lanyard::revocation
