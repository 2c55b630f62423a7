#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "index/entry.hpp"
#include "index/pages.hpp"

namespace lanyard::index {

/// Collects any number of entries and hands them back in order. Digests are uniform, so two
/// passes of a radix sort leave almost nothing to compare.
class Sorter {
 public:
  void add(const Entry& entry) {
    Range& range = ranges_[entry.digest >> (64 - range_bits)];
    if (range.room.empty()) range.grow();
    range.room.front() = entry;
    range.room = range.room.subspan(1);
  }

  /// Entries that are in order already. They are not copied, and `owner` keeps them alive.
  void borrow(std::span<const Entry> sorted, std::shared_ptr<const void> owner);

  [[nodiscard]] std::size_t size() const noexcept;

  /// Passes everything to `take` in ascending runs, freeing memory as it goes, and ends empty.
  void drain(const std::function<void(std::span<const Entry>)>& take);

 private:
  static constexpr unsigned range_bits = 6;

  /// The entries whose digests start with the same bits.
  struct Range {
    void grow();
    [[nodiscard]] std::size_t size() const noexcept { return capacity - room.size(); }
    /// The entries in order: in `sorted`, or where they are.
    std::span<const Entry> sortInto(std::span<Entry> sorted, std::vector<std::size_t>& starts);

    std::vector<PageArray<Entry>> blocks;
    std::vector<std::span<const Entry>> borrowed;
    std::span<Entry> room;     ///< What is left of the last block.
    std::size_t capacity = 0;  ///< Of the blocks and what is borrowed.
  };

  std::array<Range, std::size_t{1} << range_bits> ranges_;
  std::vector<std::shared_ptr<const void>> owners_;
};

}  // namespace lanyard::index
