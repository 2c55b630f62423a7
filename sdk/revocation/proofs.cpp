#include "revocation/proofs.hpp"

namespace lanyard::revocation {

void Proofs::fromJournal(Instant fresh_until, Stamp horizon, Stamp gap_until) {
  const std::lock_guard lock(mutex_);
  journal_fresh_until_ = fresh_until;
  if (fresh_until > chunks_fresh_until_) index_.markComplete(fresh_until, horizon, gap_until);
}

void Proofs::fromChunks(const chunks::Coverage& coverage) {
  const std::lock_guard lock(mutex_);
  if (disowned_) return;
  coverage_ = coverage;
  chunks_fresh_until_ = coverage.fresh_until;
  if (coverage.fresh_until > journal_fresh_until_) {
    index_.markComplete(coverage.fresh_until, coverage.complete_after);
  }
}

void Proofs::disownChunks() {
  const std::lock_guard lock(mutex_);
  disowned_ = true;
  coverage_.reset();
  chunks_fresh_until_ = Instant::min();
  index_.markStale();
}

Instant Proofs::journalFreshUntil() const {
  const std::lock_guard lock(mutex_);
  return journal_fresh_until_;
}

Instant Proofs::chunksFreshUntil() const {
  const std::lock_guard lock(mutex_);
  return chunks_fresh_until_;
}

std::optional<chunks::Coverage> Proofs::coverage() const {
  const std::lock_guard lock(mutex_);
  return coverage_;
}

}  // namespace lanyard::revocation
