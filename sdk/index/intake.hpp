#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "index/index.hpp"

namespace lanyard::index {

/// Takes entries when it is not known how many will come: a few are inserted, and many are merged.
/// For one thread at a time.
class Intake {
 public:
  explicit Intake(Index& index)
      : index_(index), batch_size_(std::max(least_batch, index.records() / records_per_insert)) {}

  void add(const Entry& entry) {
    batch_.push_back(entry);
    if (batch_.size() < batch_size_) return;
    if (!loader_) loader_.emplace(index_);
    loader_->add(batch_);
    batch_.clear();
  }

  /// As Sorter::borrow.
  void addSorted(std::span<const Entry> sorted, std::shared_ptr<const void> owner) {
    if (sorted.size() < batch_size_) {
      for (const Entry& entry : sorted) add(entry);
      return;
    }
    if (!loader_) loader_.emplace(index_);
    loader_->borrow(sorted, std::move(owner));
  }

  /// Makes the entries visible.
  void finish() {
    if (!loader_) return index_.add(batch_);
    loader_->add(batch_);
    loader_->finish();
  }

 private:
  static constexpr std::size_t least_batch = 4096;
  /// An insertion costs about as much as a merge does for this many records.
  static constexpr std::size_t records_per_insert = 16;

  Index& index_;
  std::size_t batch_size_;
  std::vector<Entry> batch_;
  std::optional<Loader> loader_;
};

}  // namespace lanyard::index
