#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "index/digest.hpp"
#include "index/pages.hpp"

namespace lanyard::index {

/// A Bloom filter that keeps all of a digest's bits in one word, so that a test is one load. One
/// thread at a time may insert while others test.
class Filter {
 public:
  explicit Filter(std::size_t records)
      : words_(std::max(records / records_per_word, least_words)) {}

  void insert(std::uint64_t digest) noexcept {
    auto& word = wordOf(digest);
    word.store(word.load(std::memory_order_relaxed) | bitsOf(digest), std::memory_order_release);
  }

  [[nodiscard]] bool mayContain(std::uint64_t digest) const noexcept {
    return (~wordOf(digest).load(std::memory_order_acquire) & bitsOf(digest)) == 0;
  }

  [[nodiscard]] std::size_t bytes() const noexcept { return words_.bytes(); }

 private:
  static constexpr std::size_t records_per_word = 4;
  static constexpr std::size_t least_words = 512;

  /// From the digest's low bits, since its high bits pick the word.
  static std::uint64_t bitsOf(std::uint64_t digest) noexcept {
    const auto bit = [digest](unsigned from) { return std::uint64_t{1} << (digest >> from & 63U); };
    return bit(0) | bit(6) | bit(12) | bit(18);
  }

  [[nodiscard]] std::atomic<std::uint64_t>& wordOf(std::uint64_t digest) const noexcept {
    return words_[scaled(digest, words_.size())];
  }

  PageArray<std::atomic<std::uint64_t>> words_;
};

}  // namespace lanyard::index
