#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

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
    const std::size_t bucket = scaled(digest, directory_.size() - 1);
    const std::size_t end = directory_[bucket + 1];
    for (std::size_t at = directory_[bucket]; at < end; ++at) {
      if (entries_[at].digest == digest) visit(entries_[at]);
    }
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
  Stamp pruned_up_to_ = before_all_stamps;
  PageArray<Entry> entries_;
  /// Where each of many equal ranges of digests starts, and where the last one ends.
  PageArray<std::uint32_t> directory_;
};

}  // namespace lanyard::index
