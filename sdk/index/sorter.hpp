#pragma once

#include <array>
#include <cstddef>
#include <functional>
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

  [[nodiscard]] std::size_t size() const noexcept;

  /// Passes everything to `take` in ascending runs, freeing memory as it goes, and ends empty.
  void drain(const std::function<void(std::span<const Entry>)>& take);

 private:
  static constexpr unsigned range_bits = 6;

  /// The entries whose digests start with the same bits.
  struct Range {
    void grow();
    [[nodiscard]] std::size_t size() const noexcept { return capacity - room.size(); }
    void sortInto(std::span<Entry> sorted, std::vector<std::size_t>& starts);

    std::vector<PageArray<Entry>> blocks;
    std::span<Entry> room;  ///< What is left of the last block.
    std::size_t capacity = 0;
  };

  std::array<Range, std::size_t{1} << range_bits> ranges_;
};

}  // namespace lanyard::index
