#pragma once

#include <chrono>
#include <memory>

#include "chunks/reader.hpp"
#include "revocation/proofs.hpp"

namespace lanyard::revocation {

/// Keeps the index complete by polling the chunks. For one thread at a time.
class Poller {
 public:
  /// `reader` has yet to load anything. `key` is the index's.
  Poller(const Options& options, objects::ObjectStore& store, chunks::Reader reader,
         index::Index& index, index::DigestKey key, Proofs& proofs);

  /// Reads head, and then the chunks that have grown. Fails unless that leaves the index fresh.
  Result<void> poll();
  /// The same, from the head that the reader already has.
  Result<void> load();

  /// Jittered, so that a fleet does not poll in step.
  [[nodiscard]] Clock::duration nextPause() const;

 private:
  Result<void> loadOnce();

  std::chrono::milliseconds interval_;
  std::chrono::milliseconds max_staleness_;
  objects::ObjectStore& store_;
  chunks::Reader reader_;
  index::Index& index_;
  index::DigestKey key_;
  Proofs& proofs_;
};

}  // namespace lanyard::revocation
