#include "revocation/follower.hpp"

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "journal/entries.hpp"

namespace lanyard::revocation {
namespace {

using namespace std::chrono_literals;
using journal::Journal;
using journal::Take;
using std::chrono::milliseconds;

constexpr milliseconds longest_between_proofs = 5s;
constexpr int proofs_per_staleness = 4;

}  // namespace

Follower::Follower(index::Index& index, Proofs& proofs, milliseconds max_staleness, LogSink log)
    : index_(index),
      proofs_(proofs),
      max_staleness_(max_staleness),
      proof_interval_(std::min(max_staleness / proofs_per_staleness, longest_between_proofs)),
      log_(std::move(log)) {}

Result<void> Follower::catchUp(Journal& journal) {
  // A long load can outlast its own proof, and then needs a second, which is quick.
  for (int proofs = 0; must_rewind_ || (proofs < 2 && Clock::now() >= next_proof_); ++proofs) {
    if (auto proven = prove(journal); !proven.ok()) return proven;
  }
  return {};
}

Result<void> Follower::step(Journal& journal) {
  const Instant now = Clock::now();
  if (must_rewind_ || now >= next_proof_) return prove(journal);

  const auto wait =
      std::min(std::chrono::ceil<milliseconds>(next_proof_ - now), longest_wait_for_entries);
  const auto in_step =
      absorb([&](const Take& take) { return readNext(journal, cursor_, wait, take); });
  if (!in_step.ok()) return in_step.error();
  return {};
}

void Follower::noteAbsence() {
  was_absent_ = true;
  next_proof_ = Instant::min();
}

void Follower::skipToChunks() {
  const auto coverage = proofs_.coverage();
  if (!coverage || coverage->complete_after <= proven_horizon_) return;
  cursor_.resume(coverage->position, coverage->complete_after);
  must_rewind_ = false;
}

Result<void> Follower::prove(Journal& journal) {
  if (std::exchange(was_absent_, false)) skipToChunks();
  const Instant sent_at = Clock::now();
  const auto heartbeat = journal.heartbeat();
  if (!heartbeat.ok()) return heartbeat.error();
  const Stamp horizon = journal::horizonAt(heartbeat->stamp);

  if (!must_rewind_ && !cursor_.fits(heartbeat->tail, heartbeat->stamp)) noteMismatch();
  if (must_rewind_) cursor_.rewind(horizon);
  const auto in_step =
      absorb([&](const Take& take) { return readUpTo(journal, cursor_, heartbeat->tail, take); });
  if (!in_step.ok()) return in_step.error();
  if (!*in_step) return {};

  must_rewind_ = false;
  proofs_.fromJournal(sent_at + max_staleness_, horizon, cursor_.gapUntil());
  proven_horizon_ = horizon;
  next_proof_ = sent_at + proof_interval_;
  return {};
}

Result<bool> Follower::absorb(const std::function<Result<bool>(const Take&)>& read) {
  // The cursor runs ahead of the index until `finish`, so it is worthless if that is not reached.
  const bool was_rewinding = std::exchange(must_rewind_, true);
  index::Intake intake(index_);
  auto in_step = read([this, &intake](const journal::Subject& subject, Stamp stamp) {
    intake.add(index_.entry(subject.scope, subject.effect, subject.id, stamp));
  });
  // Even if the reading broke off: a revocation once seen is kept.
  intake.finish();
  must_rewind_ = was_rewinding;
  if (in_step.ok() && !*in_step) noteMismatch();
  return in_step;
}

void Follower::noteMismatch() {
  must_rewind_ = true;
  ++rescans_;
  log(log_, LogLevel::warning,
      "the journal has lost entries, as in a failover or a restore: reading it again");
}

}  // namespace lanyard::revocation
