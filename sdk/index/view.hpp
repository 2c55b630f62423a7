#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "index/filter.hpp"
#include "index/overlay.hpp"
#include "index/snapshot.hpp"

namespace lanyard::index {

/// All that a reader sees. Once published, only the filter's bits and the last overlay change.
struct View {
  /// Covers the snapshot and every overlay, so that most lookups read nothing else.
  std::shared_ptr<Filter> filter;
  std::shared_ptr<const Snapshot> snapshot;
  /// Never empty. A full overlay is followed by a larger one, so that nothing is ever rehashed.
  std::vector<std::shared_ptr<Overlay>> overlays;
  /// Links the views that wait to be freed. Not for readers.
  View* next_retired = nullptr;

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
    std::size_t total = filter->bytes() + snapshot->bytes();
    for (const auto& overlay : overlays) total += overlay->bytes();
    return total;
  }
};

}  // namespace lanyard::index
