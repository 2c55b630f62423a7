#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "index/digest.hpp"
#include "index/entry.hpp"
#include "index/pages.hpp"
#include "index/sorter.hpp"

namespace lanyard::index {

/// An immutable sorted array with the latest entry for each subject, and a directory into it.
class Snapshot {
 public:
  Snapshot();
  /// Merges `added`, which it empties, with `previous`, and drops what is not after `horizon`.
  Snapshot(const Snapshot& previous, Sorter& added, Stamp horizon);

  template <typename Visit>
  void find(std::uint64_t digest, Visit&& visit) const {
    // Digests are evenly spread, so a guess within the bucket is seldom a cache line off. That
    // lets the directory be small enough to stay in the cache.
    const std::size_t buckets = directory_.size() - 1;
    const std::size_t bucket = scaled(digest, buckets);
    const Entry* const first = begin() + directory_[bucket];
    const Entry* const last = begin() + directory_[bucket + 1];
    const Entry* at = first + scaled(digest * buckets, static_cast<std::size_t>(last - first));
    __builtin_prefetch(at - std::min<std::ptrdiff_t>(at - first, entries_per_line));
    __builtin_prefetch(at + std::min<std::ptrdiff_t>(last - at, entries_per_line));
    while (at != last && at->digest < digest) ++at;
    while (at != first && at[-1].digest >= digest) --at;
    for (; at != last && at->digest == digest; ++at) visit(*at);
  }

  [[nodiscard]] const Entry* begin() const noexcept { return entries_.begin(); }
  [[nodiscard]] const Entry* end() const noexcept { return entries_.end(); }
  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return entries_.bytes() + directory_.bytes(); }

  /// The latest stamp that this snapshot or an earlier one has dropped.
  [[nodiscard]] Stamp prunedUpTo() const noexcept { return pruned_up_to_; }
  /// About how many entries are not after `horizon`, judged from a sample.
  [[nodiscard]] std::size_t countBehind(Stamp horizon) const noexcept;

 private:
  static constexpr std::ptrdiff_t entries_per_line = 4;

  Stamp pruned_up_to_ = before_all_stamps;
  PageArray<Entry> entries_;
  /// Where each of many equal ranges of digests starts, and where the last one ends.
  PageArray<std::uint32_t> directory_;
};

}  // namespace lanyard::index
