#include "store/stream.hpp"

#include <iterator>
#include <utility>

namespace lanyard::mock {

void Stream::add(StreamId id, std::string fields) {
  if (blocks_.empty() || blocks_.rbegin()->second.added == block_size) blocks_[id] = {};
  Block& block = blocks_.rbegin()->second;
  block.last = id;
  ++block.added;
  ++block.live;
  entries_.emplace_hint(entries_.end(), id, std::move(fields));
  last_id_ = id;
}

bool Stream::erase(StreamId id) {
  if (entries_.erase(id) == 0) return false;
  const auto block = std::prev(blocks_.upper_bound(id));
  if (--block->second.live == 0) blocks_.erase(block);
  return true;
}

std::size_t Stream::trim(StreamId least) {
  const std::size_t before = entries_.size();
  while (!entries_.empty() && entries_.begin()->first < least) erase(entries_.begin()->first);
  return before - entries_.size();
}

std::size_t Stream::trimBlocks(StreamId least, std::size_t limit) {
  std::size_t removed = 0;
  while (!blocks_.empty()) {
    const Block& block = blocks_.begin()->second;
    if (block.last >= least || removed + block.live > limit) break;
    removed += block.live;
    entries_.erase(entries_.begin(), entries_.upper_bound(block.last));
    blocks_.erase(blocks_.begin());
  }
  return removed;
}

}  // namespace lanyard::mock
