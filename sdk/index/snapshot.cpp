#include "index/snapshot.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <stdexcept>

namespace lanyard::index {
namespace {

constexpr std::size_t records_per_bucket = 64;
constexpr std::size_t sample_size = 256;

PageArray<Entry> merged(const Snapshot& previous, Sorter& added, Stamp horizon, Stamp& pruned) {
  const std::size_t most = previous.size() + added.size();
  if (most > std::numeric_limits<std::uint32_t>::max()) {
    throw std::length_error("The revocation index cannot hold more than 4294967295 records");
  }
  PageArray<Entry> entries(most);
  std::size_t size = 0;
  const auto append = [&](const Entry entry) {
    if (entry.stamp() <= horizon) {
      pruned = std::max(pruned, entry.stamp());
      return;
    }
    if (size != 0 && entries[size - 1].sameSubject(entry)) --size;
    entries[size++] = entry;
  };

  const Entry* old = previous.begin();
  added.drain([&](std::span<const Entry> run) {
    for (const Entry& entry : run) {
      while (old != previous.end() && *old < entry) append(*old++);
      append(entry);
    }
  });
  std::for_each(old, previous.end(), append);
  entries.shrink(size);
  return entries;
}

PageArray<std::uint32_t> directoryOf(const PageArray<Entry>& entries) {
  const std::size_t buckets = entries.size() / records_per_bucket + 1;
  PageArray<std::uint32_t> directory(buckets + 1);
  for (const Entry& entry : entries) ++directory[scaled(entry.digest, buckets) + 1];
  std::partial_sum(directory.begin(), directory.end(), directory.begin());
  return directory;
}

}  // namespace

Snapshot::Snapshot() : entries_(0), directory_(directoryOf(entries_)) {}

Snapshot::Snapshot(const Snapshot& previous, Sorter& added, Stamp horizon)
    : pruned_up_to_(previous.pruned_up_to_),
      entries_(merged(previous, added, horizon, pruned_up_to_)),
      directory_(directoryOf(entries_)) {}

std::size_t Snapshot::countBehind(Stamp horizon) const noexcept {
  // The order of digests has nothing to do with stamps, so the first entries are a fair sample.
  const std::span sample(begin(), std::min(size(), sample_size));
  if (sample.empty()) return 0;
  const auto behind =
      std::ranges::count_if(sample, [horizon](Entry entry) { return entry.stamp() <= horizon; });
  return static_cast<std::size_t>(behind) * size() / sample.size();
}

}  // namespace lanyard::index
