#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "index/filter.hpp"
#include "index/freshness.hpp"
#include "index/overlay.hpp"
#include "index/snapshot.hpp"

namespace lanyard::index {

/// All that a reader sees. It is replaced as a whole whenever a part is added or taken away, and
/// only the view that is published takes new entries and new claims.
struct alignas(64) View {
  View(Filter covering, std::shared_ptr<const Snapshot> merged)
      : filter(std::move(covering)), snapshot(std::move(merged)) {}

  /// Claims that every revocation after `complete_after` is here, as far as pruning allows.
  void setHorizon(Stamp complete_after) noexcept {
    horizon.store(std::max(complete_after, snapshot->prunedUpTo()), std::memory_order_release);
  }

  /// Visits every entry with this digest. Ask the filter first.
  template <typename Visit>
  void find(std::uint64_t digest, Visit&& visit) const {
    snapshot->find(digest, visit);
    for (const auto& overlay : overlays) overlay->find(digest, visit);
  }

  // These race with insertions.

  [[nodiscard]] std::size_t records() const noexcept {
    std::size_t total = snapshot->size();
    for (const auto& overlay : overlays) total += overlay->size();
    return total;
  }

  [[nodiscard]] std::size_t bytes() const noexcept {
    std::size_t total = filter.bytes() + snapshot->bytes();
    for (const auto& overlay : overlays) total += overlay->bytes();
    return total;
  }

  /// Covers the snapshot and every overlay, so that most lookups read nothing else.
  Filter filter;
  std::atomic<Stamp> horizon{before_all_stamps};
  Freshness freshness;
  std::shared_ptr<const Snapshot> snapshot;
  /// Never empty. A full overlay is followed by a larger one, so that nothing is ever rehashed.
  std::vector<std::shared_ptr<Overlay>> overlays;
  /// Links the views that wait to be freed. Not for readers.
  View* next_retired = nullptr;
};

}  // namespace lanyard::index
