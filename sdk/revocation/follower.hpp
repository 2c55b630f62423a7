#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "index/intake.hpp"
#include "journal/reading.hpp"
#include "revocation/proofs.hpp"

namespace lanyard::revocation {

/// Keeps the index complete by following the journal's log. For one thread at a time.
///
/// Freshness is proven rather than assumed: it writes a heartbeat, and only when it has read up to
/// the entry that the heartbeat named does it vouch for the index, from the moment at which it sent
/// the heartbeat. No clocks are compared, and a journal that is reachable but dead goes stale.
class Follower {
 public:
  static constexpr std::chrono::milliseconds longest_wait_for_entries{1000};

  Follower(index::Index& index, Proofs& proofs, std::chrono::milliseconds max_staleness,
           LogSink log);

  /// Reads until the index is proven complete.
  Result<void> catchUp(journal::Journal& journal);
  /// Waits for one page of the log, or renews the proof.
  Result<void> step(journal::Journal& journal);
  /// Says that it failed or was left idle. It then goes on from the chunks, if they are ahead.
  void noteAbsence();

  [[nodiscard]] std::chrono::milliseconds proofInterval() const { return proof_interval_; }
  /// From any thread.
  [[nodiscard]] std::uint64_t rescans() const { return rescans_; }

 private:
  Result<void> prove(journal::Journal& journal);
  void skipToChunks();
  /// Gives the index what `read` takes. False if the log no longer matches the cursor.
  Result<bool> absorb(const std::function<Result<bool>(const journal::Take&)>& read);
  void noteMismatch();

  index::Index& index_;
  Proofs& proofs_;
  std::chrono::milliseconds max_staleness_;
  std::chrono::milliseconds proof_interval_;
  LogSink log_;

  journal::Cursor cursor_;
  bool must_rewind_ = true;
  bool was_absent_ = true;
  Stamp proven_horizon_ = index::before_all_stamps;
  Instant next_proof_ = Instant::min();
  std::atomic<std::uint64_t> rescans_ = 0;
};

}  // namespace lanyard::revocation
