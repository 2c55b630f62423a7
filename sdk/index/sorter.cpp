#include "index/sorter.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "index/digest.hpp"

namespace lanyard::index {
namespace {

constexpr std::size_t least_block_entries = 256;
/// Under a huge page, which would be resident from its first entry on.
constexpr std::size_t most_block_entries = 65'536;
constexpr std::size_t most_insertion_moves = 16;

/// An insertion sort, which gives way to a general one when entries turn out to be far from their
/// places, as they are if one principal was revoked many times.
void finishSorting(std::span<Entry> entries) {
  std::size_t moves_left = entries.size() * most_insertion_moves;
  for (std::size_t next = 1; next < entries.size(); ++next) {
    const Entry entry = entries[next];
    std::size_t at = next;
    for (; at > 0 && entry < entries[at - 1]; --at) entries[at] = entries[at - 1];
    entries[at] = entry;
    if (next - at > moves_left) return std::sort(entries.begin(), entries.end());
    moves_left -= next - at;
  }
}

}  // namespace

void Sorter::Range::grow() {
  room = blocks.emplace_back(std::clamp(capacity, least_block_entries, most_block_entries));
  capacity += room.size();
}

void Sorter::Range::sortInto(std::span<Entry> sorted, std::vector<std::size_t>& starts) {
  blocks.back().shrink(blocks.back().size() - room.size());
  const std::size_t buckets = 2 * sorted.size();
  const auto bucketOf = [buckets](const Entry& entry) {
    return scaled(entry.digest << range_bits, buckets);
  };

  starts.assign(buckets + 1, 0);
  for (const auto& block : blocks) {
    for (const Entry& entry : block) ++starts[bucketOf(entry) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const auto& block : blocks) {
    for (const Entry& entry : block) sorted[starts[bucketOf(entry)]++] = entry;
  }
  finishSorting(sorted);
}

std::size_t Sorter::size() const noexcept {
  std::size_t total = 0;
  for (const Range& range : ranges_) total += range.size();
  return total;
}

void Sorter::drain(const std::function<void(std::span<const Entry>)>& take) {
  const PageArray<Entry> scratch(std::ranges::max_element(ranges_, {}, &Range::size)->size());
  std::vector<std::size_t> starts;
  for (Range& range : ranges_) {
    const std::span<Entry> sorted(scratch.begin(), range.size());
    if (sorted.empty()) continue;
    std::exchange(range, {}).sortInto(sorted, starts);
    take(sorted);
  }
}

}  // namespace lanyard::index
