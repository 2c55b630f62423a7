#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/clock.hpp"
#include "chunks/head.hpp"
#include "index/intake.hpp"
#include "objects/object_store.hpp"

namespace lanyard::chunks {

/// What an index holds once it has all of one head's chunks.
struct Coverage {
  Stamp complete_after;
  journal::Position position;
  Instant fresh_until;  ///< May have passed.
};

/// Brings the chunks into one index, and later what they have gained. For one thread at a time.
class Reader {
 public:
  Reader(objects::ObjectStore& store, std::chrono::milliseconds max_staleness)
      : store_(store), max_staleness_(max_staleness) {}

  /// One conditional GET. A head that is older than one already seen is ignored.
  Result<void> readHead();
  [[nodiscard]] const std::optional<Head>& head() const { return head_; }

  /// Adds what the head that was read lists and the index lacks. `key` is the index's. On a failure
  /// the index keeps the records of the chunks that were valid.
  Result<Coverage> load(index::Index& index, index::DigestKey key);

 private:
  /// Enough of a chunk that is in the index to tell what a later version has gained.
  struct Held {
    Extent extent{};
    std::string version{};
    std::uint64_t edition = 0;
    Stamp newest = index::before_all_stamps;
    std::uint64_t sum = 0;
  };

  Result<Held> loadOne(Stamp window, index::Intake& intake, std::mutex& intake_mutex) const;
  [[nodiscard]] Instant freshUntil() const;

  objects::ObjectStore& store_;
  std::chrono::milliseconds max_staleness_;

  std::optional<Head> head_;
  std::string version_;  // Of the last one read, which may have been ignored.
  std::string version_of_head_;
  Instant written_by_;  // The latest that head can have been written.
  std::map<Stamp, Held> held_;
};

}  // namespace lanyard::chunks
