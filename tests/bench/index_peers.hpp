#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <shared_mutex>
#include <string_view>
#include <vector>

#include "lanyard/revocation.hpp"

namespace lanyard::bench {

/// The usual way to share revocations between threads, at its fastest: the keys are the hashes
/// themselves, so that no string is stored or compared.
class LockedMap {
 public:
  void add(std::string_view uid, Stamp stamp) {
    const std::uint64_t hash = XXH3_64bits(uid.data(), uid.size());
    const std::unique_lock lock(mutex_);
    cutoffs_[hash] = stamp;
  }

  [[nodiscard]] bool isRevoked(std::string_view uid, Stamp issued_at) const {
    const std::uint64_t hash = XXH3_64bits(uid.data(), uid.size());
    const std::shared_lock lock(mutex_);
    const auto found = cutoffs_.find(hash);
    return found != cutoffs_.end() && found->second >= issued_at;
  }

 private:
  struct AlreadyHashed {
    using is_avalanching = void;
    std::size_t operator()(std::uint64_t hash) const noexcept { return hash; }
  };

  alignas(128) mutable std::shared_mutex mutex_;
  alignas(128) boost::unordered_flat_map<std::uint64_t, Stamp, AlreadyHashed> cutoffs_;
};

/// Twelve hours of revocations as one sorted array for each half hour, searched one by one.
class SortedChunks {
 public:
  void add(std::string_view uid, Stamp stamp) {
    chunks_[added_++ % chunks_.size()].push_back({XXH3_64bits(uid.data(), uid.size()), stamp});
  }

  /// Call it between the last add and the first lookup.
  void sort() {
    for (auto& chunk : chunks_) std::ranges::sort(chunk, {}, &Cutoff::hash);
  }

  [[nodiscard]] bool isRevoked(std::string_view uid, Stamp issued_at) const {
    const std::uint64_t hash = XXH3_64bits(uid.data(), uid.size());
    return std::ranges::any_of(chunks_, [&](const auto& chunk) {
      const auto found = std::ranges::lower_bound(chunk, hash, {}, &Cutoff::hash);
      return found != chunk.end() && found->hash == hash && found->stamp >= issued_at;
    });
  }

 private:
  struct Cutoff {
    std::uint64_t hash;
    Stamp stamp;
  };

  std::array<std::vector<Cutoff>, 24> chunks_;
  std::size_t added_ = 0;
};

}  // namespace lanyard::bench
