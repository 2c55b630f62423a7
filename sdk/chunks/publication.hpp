#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "chunks/fetch.hpp"
#include "chunks/writer.hpp"
#include "index/sorter.hpp"
#include "journal/reading.hpp"
#include "lanyard/publisher.hpp"

namespace lanyard::chunks {

/// A publisher's rounds. For one thread at a time.
///
/// A round reads head, then takes a heartbeat, then writes chunks, and writes head last, on
/// condition that it has not changed. So a round that is overtaken or abandoned at any point has
/// only added true records to chunks.
class Publication {
 public:
  Publication(journal::Journal& journal, std::uint64_t origin, objects::ObjectStore& store,
              LogSink log);

  /// Reads head, and checks that it is this journal's.
  Result<void> prepare();
  /// With `audit`, it also checks every live chunk and deletes the expired ones.
  Result<Stamp> round(bool audit);
  /// Since this publisher last read or wrote it.
  Result<bool> headHasChanged();

  /// Without `leading` and `last_failure`.
  [[nodiscard]] const PublisherStats& stats() const { return stats_; }

 private:
  /// Why the chunks cannot be continued from head, if they cannot.
  using Obstacle = std::optional<std::string>;

  /// The head that a round is working towards.
  struct Draft {
    Head head{};
    std::uint64_t records = 0;
    bool rebuilt = false;
    std::vector<std::string> expired{};
  };

  Result<void> readHead();
  Result<Draft> writeChunksPromptly(bool audit);
  Result<Draft> writeChunks(const Stored<Head>& base, bool audit);
  Result<Obstacle> extend(const Stored<Head>& base, Draft& draft, bool audit);
  /// False if the journal changed its history meanwhile.
  Result<bool> rebuild(Draft& draft, Stamp until);
  /// Makes the draft list exactly the valid live chunks that the store has.
  Result<Obstacle> takeStock(Draft& draft);
  Result<Obstacle> merge(index::Sorter& records, Draft& draft);
  /// False if another publisher's head, which does not cover the draft, came first.
  Result<bool> writeHead(const Head& head);
  void deleteExpired(const Draft& draft);

  [[nodiscard]] journal::Take into(index::Sorter& records, const Draft& draft) const;

  journal::Journal& journal_;
  std::uint64_t origin_;
  objects::ObjectStore& store_;
  LogSink log_;

  Stored<Head> head_;
  std::optional<index::DigestKey> key_;
  std::optional<Writer> writer_;
  PublisherStats stats_;
};

}  // namespace lanyard::chunks
