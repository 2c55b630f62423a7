#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "index/digest.hpp"
#include "index/pages.hpp"

namespace lanyard::index {

/// A Bloom filter that keeps all of a digest's bits in one word, so that a test is one load. Copies
/// share their bits. One thread at a time may insert while others test.
class Filter {
 public:
  explicit Filter(std::size_t records);

  void insert(std::uint64_t digest) const noexcept {
    Word& word = wordOf(digest);
    word.store(word.load(std::memory_order_relaxed) | bitsOf(digest), std::memory_order_release);
  }

  // GCC drops the call, as one without effect, unless it is inlined early.
  [[gnu::always_inline]] void prefetch(std::uint64_t digest) const noexcept {
    __builtin_prefetch(&wordOf(digest));
  }

  [[nodiscard]] bool mayContain(std::uint64_t digest) const noexcept {
    return (~wordOf(digest).load(std::memory_order_acquire) & bitsOf(digest)) == 0;
  }

  [[nodiscard]] std::size_t bytes() const noexcept { return owner_->bytes(); }

 private:
  using Word = std::atomic<std::uint64_t>;

  [[gnu::visibility("hidden")]] static const std::array<std::uint64_t, 256> patterns;

  /// From the digest's low bits, since its high bits pick the word.
  static std::uint64_t bitsOf(std::uint64_t digest) noexcept {
    return std::rotl(patterns[digest >> 8U & 0xffU], static_cast<int>(digest & 63U));
  }

  [[nodiscard]] Word& wordOf(std::uint64_t digest) const noexcept {
    return words_[scaled(digest, size_)];
  }

  std::shared_ptr<PageArray<Word>> owner_;
  // Copied out of the owner, to spare each test a load.
  Word* words_;
  std::size_t size_;
};

}  // namespace lanyard::index
