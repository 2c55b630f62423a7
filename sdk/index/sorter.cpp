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

void Sorter::borrow(std::span<const Entry> sorted, std::shared_ptr<const void> owner) {
  owners_.push_back(std::move(owner));
  while (!sorted.empty()) {
    const auto prefix = sorted.front().digest >> (64 - range_bits);
    const auto end = std::ranges::partition_point(sorted, [prefix](const Entry& entry) {
      return entry.digest >> (64 - range_bits) == prefix;
    });
    Range& range = ranges_[prefix];
    const std::size_t size = range.borrowed.emplace_back(sorted.begin(), end).size();
    range.capacity += size;
    sorted = sorted.subspan(size);
  }
}

std::span<const Entry> Sorter::Range::sortInto(std::span<Entry> sorted,
                                               std::vector<std::size_t>& starts) {
  if (blocks.empty() && borrowed.size() == 1) return borrowed.front();
  if (!blocks.empty()) blocks.back().shrink(blocks.back().size() - room.size());
  std::vector<std::span<const Entry>> parts = borrowed;
  for (const auto& block : blocks) parts.emplace_back(block.begin(), block.size());
  const std::size_t buckets = 2 * sorted.size();
  const auto bucketOf = [buckets](const Entry& entry) {
    return scaled(entry.digest << range_bits, buckets);
  };

  starts.assign(buckets + 1, 0);
  for (const auto part : parts) {
    for (const Entry& entry : part) ++starts[bucketOf(entry) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const auto part : parts) {
    for (const Entry& entry : part) sorted[starts[bucketOf(entry)]++] = entry;
  }
  finishSorting(sorted);
  return sorted;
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
    const auto run = std::exchange(range, {}).sortInto(sorted, starts);
    take(run);
  }
  owners_.clear();
}

}  // namespace lanyard::index
