#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "chunks/chunk.hpp"
#include "index/digest.hpp"
#include "objects/object_store.hpp"

namespace lanyard::chunks {

/// How often a publisher reads an object again, in one round, because another wrote it first.
inline constexpr int most_lost_races = 50;
Error keptChanging(const objects::ObjectStore& store, const std::string& name);

/// Grows chunks by conditional writes. It remembers the version of each chunk that it has seen, and
/// the records of the last one that it grew, so that the next write needs no read.
class Writer {
 public:
  /// A chunk's extent, or why there is none that will do.
  struct Finding {
    Extent extent{};
    std::optional<Error> flaw{};
  };

  Writer(objects::ObjectStore& store, index::DigestKey key, std::uint64_t& lost_races)
      : store_(store), key_(key), lost_races_(lost_races) {}

  /// What the store holds now.
  Result<Finding> examine(Stamp window);
  /// Adds the entries, which are sorted and distinct. With `least`, does so only to a chunk that
  /// covers it. Without, starts a new lineage in place of a missing or corrupt chunk.
  Result<Finding> grow(Stamp window, std::span<const index::Entry> entries,
                       std::optional<Extent> least);
  /// Forgets the chunks that are not among these.
  void keepOnly(const std::map<Stamp, Extent>& windows);

 private:
  struct Seen {
    std::string version{};
    Finding finding{};
  };

  /// Updates `seen_`, and returns the chunk if it had to be read.
  Result<std::optional<Chunk>> read(Stamp window, const std::string& known_version);
  [[nodiscard]] bool holds(Stamp window) const { return current_ && current_->window() == window; }

  objects::ObjectStore& store_;
  index::DigestKey key_;
  std::uint64_t& lost_races_;
  std::map<Stamp, Seen> seen_;
  std::optional<Chunk> current_;  // At the version that `seen_` has for it.
};

}  // namespace lanyard::chunks
