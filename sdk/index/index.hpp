#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <ctime>
#include <memory>
#include <span>
#include <string_view>

#include "index/digest.hpp"
#include "index/entry.hpp"
#include "index/fork.hpp"
#include "index/hazard.hpp"
#include "index/sorter.hpp"
#include "index/view.hpp"
#include "lanyard/limits.hpp"
#include "lanyard/result.hpp"
#include "lanyard/revocation.hpp"

namespace lanyard::index {

/// The revocations of the recent window, in memory. Every method is thread-safe, and the index
/// stays usable in the child of a fork. Lookups take no lock, allocate nothing and write no cache
/// line that another thread uses.
class Index {
 public:
  explicit Index(DigestKey key);
  Index(const Index&) = delete;
  Index& operator=(const Index&) = delete;
  ~Index();

  [[nodiscard]] Entry entry(Scope scope, Effect effect, std::string_view id, Stamp stamp) const {
    return Entry::of(digester_(id), scope, effect, stamp);
  }

  /// Every lookup that starts afterwards sees the entries. They may repeat and be in any order.
  void add(std::span<const Entry> entries);

  /// Merges, prunes and frees memory when that is worth it. Call it about ten times a second.
  void maintain();

  /// Vouches, until `fresh_until`, that every revocation after both `horizon` and `gap_until` has
  /// been added. Only what is behind the horizon may be pruned, and it stays behind even if the
  /// horizon moves back. Replaces what was vouched before.
  void markComplete(std::chrono::steady_clock::time_point fresh_until, Stamp horizon,
                    Stamp gap_until = before_all_stamps);
  void markStale();

  /// A known revocation always answers. Otherwise these fail with `stale` unless the index is
  /// vouched for, and with `needs_verify` unless the token was checked after the horizon.
  Result<bool> isRevoked(std::string_view uid, Stamp issued_at) const;
  Result<bool> isRevoked(const Token& token) const;
  Result<Verdict> verdict(const Token& token) const;
  /// What the entries say, however stale they are and however old the token is.
  [[nodiscard]] Verdict knownVerdict(const Token& token) const;

  /// A principal that was revoked again may count twice until the next merge.
  [[nodiscard]] std::size_t records() const;
  [[nodiscard]] std::size_t bytes() const;

 private:
  friend class Loader;

  template <typename Answer>
  Result<Answer> answer(const Token& token) const;

  Result<bool> answerInFull(std::string_view uid, Stamp issued_at) const;

  // These need write_mutex_.
  void insert(const Entry& entry);
  void appendOverlay(std::size_t slots);
  void publish(std::unique_ptr<View> view) noexcept;
  void retire(View* view) noexcept;

  // These need merge_mutex_.
  bool mergeIsDue();
  void merge(Sorter& added);
  void freeRetired();

  // What readers use.
  const Digester digester_;
  std::atomic<View*> view_{nullptr};  // Written under write_mutex_.

  alignas(128) mutable ForkSafeMutex write_mutex_;  // Held only briefly.
  std::atomic<View*> retired_{nullptr};             // Guarded by write_mutex_.
  Stamp horizon_ = before_all_stamps;               // Guarded by write_mutex_.
  Stamp complete_after_ = before_all_stamps;        // Guarded by write_mutex_.
  unsigned quiet_calls_ = 0;                        // Guarded by write_mutex_.
  ForkSafeMutex merge_mutex_;                       // Taken before write_mutex_.
};

inline Result<bool> Index::isRevoked(std::string_view uid, Stamp issued_at) const {
  // Nearly every lookup is for a user whom the filter has never seen. Settling just that case
  // first keeps it free of spills and calls.
  const std::time_t second = std::time(nullptr);
  if (!uid.empty() && uid.size() <= limits::id_bytes) [[likely]] {
    const std::uint64_t digest = digester_(uid);
    if (const View* const view = hazard::nameCheaply(view_)) [[likely]] {
      const bool valid = view->freshness.surelyHoldsAt(second) &&
                         issued_at > view->horizon.load(std::memory_order_acquire) &&
                         !view->filter.mayContain(digest);
      hazard::release();
      if (valid) [[likely]]
        return false;
    }
  }
  return answerInFull(uid, issued_at);
}

/// Adds many entries at a lower cost than Index::add, for a start or a rescan. For one thread at a
/// time; the index stays in full use meanwhile. Dropping an unfinished loader changes nothing.
class Loader {
 public:
  explicit Loader(Index& index) : index_(index) {}

  void add(std::span<const Entry> entries);
  void borrow(std::span<const Entry> sorted, std::shared_ptr<const void> owner) {
    collected_.borrow(sorted, std::move(owner));
  }
  /// Makes the entries visible, together with all that the index already knows.
  void finish();

 private:
  Index& index_;
  Sorter collected_;
};

}  // namespace lanyard::index
