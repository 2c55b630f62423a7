#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/stop_signal.hpp"
#include "revocation/follower.hpp"
#include "revocation/poller.hpp"

namespace lanyard::revocation {

/// How the feed reaches the journal.
struct JournalAccess {
  /// Empty if there is no journal. May fail for as long as the journal is out of reach.
  std::function<Result<journal::Journal*>()> get{};
  /// As chunks::originOf gives it.
  std::function<std::uint64_t()> origin{};
  /// Why it did not answer just now, so that the start need not wait for it again.
  std::optional<Error> outage{};
};

/// Decides when the follower and the poller work. The one that the options prefer always does, and
/// the other stands in while the first proves nothing. Each has a thread, so that neither is held
/// up by the other's outage.
class Feed {
 public:
  /// `store` is null without chunks.
  Feed(Options options, JournalAccess journal, std::unique_ptr<objects::ObjectStore> store,
       LogSink log);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed();

  /// Makes the index, under the chunks' key, and fills it on this thread. Then keeps it complete.
  Result<void> start(std::optional<index::Index>& index);
  /// Close the journal first, or this waits for its pending call.
  void stop();

  void describe(Stats& stats) const;

 private:
  Result<index::DigestKey> chooseKey(const Result<void>& head_read);
  Result<void> matchKeyWithJournal();
  Result<void> fill(const Result<void>& head_read);
  Result<journal::Journal*> journalAtStart() const;

  void follow();
  Result<void> followOnce();
  void poll();
  [[nodiscard]] bool journalIsWanted() const;
  [[nodiscard]] bool chunksAreWanted() const;

  const Options options_;
  const JournalAccess journal_;
  const std::unique_ptr<objects::ObjectStore> store_;
  const LogSink log_;
  const bool prefers_journal_;

  index::Index* index_ = nullptr;
  std::optional<Proofs> proofs_;
  std::optional<Follower> follower_;
  std::optional<Poller> poller_;
  /// The head whose key the index has, until the journal has confirmed or denied that key.
  std::optional<chunks::Head> unmatched_;
  std::atomic<bool> journal_failing_ = false;

  StopSignal stop_;
  std::once_flag joined_;
  std::vector<std::thread> threads_;
};

}  // namespace lanyard::revocation
