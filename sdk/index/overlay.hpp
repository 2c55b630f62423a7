#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "index/entry.hpp"
#include "index/pages.hpp"

namespace lanyard::index {

/// Recent entries, the latest for each subject, in a hash table that never moves. One thread at a
/// time may insert while others read.
class Overlay {
 public:
  static constexpr std::size_t least_slots = 256;

  /// `slots` is a power of two.
  explicit Overlay(std::size_t slots) : slots_(slots) {}

  /// The overlay must not be full.
  void insert(const Entry& entry) noexcept {
    newest_ = std::max(newest_, entry.stamp());
    for (std::size_t at = entry.digest;; ++at) {
      Slot& slot = slotAt(at);
      Entry held{};
      if (!slot.read(held)) {
        ++size_;
        slot.digest = entry.digest;
        slot.writeCutoff(entry.cutoff);
        return;
      }
      if (held.sameSubject(entry)) {
        slot.writeCutoff(std::max(held.cutoff, entry.cutoff));
        return;
      }
    }
  }

  template <typename Visit>
  void find(std::uint64_t digest, Visit&& visit) const {
    Entry held{};
    for (std::size_t at = digest; slotAt(at).read(held); ++at) {
      if (held.digest == digest) visit(held);
    }
  }

  template <typename Visit>
  void forEach(Visit&& visit) const {
    Entry held{};
    for (const Slot& slot : slots_) {
      if (slot.read(held)) visit(held);
    }
  }

  [[nodiscard]] std::size_t slots() const noexcept { return slots_.size(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return slots_.bytes(); }

  // These are not for readers: they race with insert().
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool full() const noexcept { return size_ >= slots_.size() / 2; }
  [[nodiscard]] Stamp newest() const noexcept { return newest_; }

 private:
  struct Slot {
    std::uint64_t digest;  ///< Written once, before the first cutoff.
    /// Inverted, so that zero marks a free slot.
    std::atomic<std::uint64_t> inverted_cutoff;

    void writeCutoff(std::uint64_t cutoff) noexcept {
      inverted_cutoff.store(~cutoff, std::memory_order_release);
    }

    bool read(Entry& entry) const noexcept {
      const std::uint64_t inverted = inverted_cutoff.load(std::memory_order_acquire);
      if (inverted == 0) return false;
      entry = {digest, ~inverted};
      return true;
    }
  };

  [[nodiscard]] Slot& slotAt(std::size_t at) const noexcept {
    return slots_[at & (slots_.size() - 1)];
  }

  PageArray<Slot> slots_;
  alignas(64) std::size_t size_ = 0;  // Off the cache line that readers use.
  Stamp newest_;
};

}  // namespace lanyard::index
