#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "index/index.hpp"
#include "pool/pool.hpp"
#include "revocation/cursor.hpp"
#include "revocation/journal.hpp"

namespace lanyard::revocation {

/// Keeps the index complete by following the journal's log.
///
/// Freshness is proven rather than assumed: the feed writes a heartbeat, and only when it has read
/// up to the entry that the heartbeat named does it vouch for the index, from the moment at which
/// it sent the heartbeat. No clocks are compared, and a feed that is reachable but dead goes stale.
///
/// It has a pool of its own, whose loop it drives. So it never holds the callers' loop, and slow
/// callbacks never hold it.
class Feed {
 public:
  Feed(const Options& options, const io::TlsContext& tls, const Journal& journal,
       index::Index& index, LogSink log);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed();

  pool::Pool& pool() { return pool_; }

  /// Loads the window on this thread, then follows the log on another.
  Result<void> start();
  void stop();

  void describe(Stats& stats) const;

 private:
  void run();
  Result<void> step();
  Result<void> prove();
  // These two are false if the log no longer matches the cursor.
  Result<bool> catchUp(const Position& tail, index::Loader* loader);
  Result<bool> absorb(const std::vector<LogEntry>& page, index::Loader* loader);
  void noteMismatch();
  /// False if the feed was stopped meanwhile.
  bool pause(std::chrono::milliseconds duration);

  LogSink log_;
  std::chrono::milliseconds max_staleness_;
  const Journal& journal_;
  index::Index& index_;
  pool::Pool pool_;

  // Used by one thread at a time: the one in `start`, then the follower.
  Cursor cursor_;
  bool must_rewind_ = true;
  Instant next_proof_;
  std::vector<index::Entry> entries_;

  std::atomic<Instant> proven_at_{};
  std::atomic<std::uint64_t> rescans_ = 0;

  std::mutex mutex_;
  std::condition_variable stop_requested_;
  bool stopping_ = false;  // Guarded by mutex_.
  std::once_flag joined_;
  std::thread follower_;
  std::thread maintainer_;
};

}  // namespace lanyard::revocation
