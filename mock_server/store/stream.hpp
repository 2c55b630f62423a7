#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace lanyard::mock {

struct StreamId {
  std::uint64_t time = 0;
  std::uint64_t sequence = 0;

  friend auto operator<=>(const StreamId&, const StreamId&) = default;
};

class Stream {
 public:
  /// Each entry's fields and values, as a RESP array.
  using Entries = std::map<StreamId, std::string>;

  static constexpr std::size_t block_size = 100;

  [[nodiscard]] const Entries& entries() const { return entries_; }
  /// The highest id ever added.
  [[nodiscard]] StreamId lastId() const { return last_id_; }

  /// `id` must be above lastId().
  void add(StreamId id, std::string fields);
  bool erase(StreamId id);
  /// Removes the entries below `least`, and returns their number.
  std::size_t trim(StreamId least);
  /// The same, but only whole blocks, and at most `limit` entries.
  std::size_t trimBlocks(StreamId least, std::size_t limit);

 private:
  /// A real server stores entries in blocks, which shows in what an approximate trim leaves.
  struct Block {
    StreamId last;
    std::size_t added = 0;
    std::size_t live = 0;
  };

  Entries entries_;
  std::map<StreamId, Block> blocks_;  // By the first id added to each.
  StreamId last_id_;
};

}  // namespace lanyard::mock
