#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace lanyard::index {

static_assert(std::endian::native == std::endian::little, "Stored records are little-endian");

/// SipHash's 16-byte key, as two little-endian halves.
struct DigestKey {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static DigestKey random();
};

/// SipHash-1-3 under one key. Keyed, so that nobody can pick an id that collides with another.
class Digester {
 public:
  explicit Digester(DigestKey key) noexcept
      : start_{key.low ^ 0x736f6d6570736575U, key.high ^ 0x646f72616e646f6dU,
               key.low ^ 0x6c7967656e657261U, key.high ^ 0x7465646279746573U} {
    start_.beginRound();
  }

  [[nodiscard, gnu::always_inline]] std::uint64_t operator()(std::string_view id) const noexcept {
    State state = start_;
    for (std::size_t at = 0; at + 8 <= id.size(); at += 8) {
      state.absorb(load<std::uint64_t>(id.data() + at));
    }
    state.absorb(tail(id) | std::uint64_t{id.size()} << 56U);
    state.v2 ^= 0xffU;
    state.endRound();
    state.beginRound();
    state.endRound();
    state.beginRound();
    state.endRound();
    return state.v0 ^ state.v1 ^ state.v2 ^ state.v3;
  }

 private:
  struct State {
    std::uint64_t v0, v1, v2, v3;

    /// The part of a round that does not depend on its word, so the first is done only once.
    [[gnu::always_inline]] void beginRound() noexcept {
      v0 += v1;
      v1 = std::rotl(v1, 13) ^ v0;
      v0 = std::rotl(v0, 32);
    }

    [[gnu::always_inline]] void endRound() noexcept {
      v2 += v3;
      v3 = std::rotl(v3, 16) ^ v2;
      v0 += v3;
      v2 += v1;
      v1 = std::rotl(v1, 17) ^ v2;
      v3 = std::rotl(v3, 21) ^ v0;
      v2 = std::rotl(v2, 32);
    }

    [[gnu::always_inline]] void absorb(std::uint64_t word) noexcept {
      v3 ^= word;
      endRound();
      v0 ^= word;
      beginRound();
    }
  };

  template <typename Word>
  static std::uint64_t load(const char* bytes) noexcept {
    Word word;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  /// The bytes after the last whole word. Overlapping loads spare a loop that would mispredict.
  [[gnu::always_inline]] static std::uint64_t tail(std::string_view id) noexcept {
    const char* bytes = id.data();
    const std::size_t size = id.size();
    if (size >= 8) [[likely]] {
      return load<std::uint64_t>(bytes + size - 8) >> 8U >> (56 - 8 * (size % 8));
    }
    if (size >= 4) {
      return load<std::uint32_t>(bytes) | load<std::uint32_t>(bytes + size - 4) << 8 * (size - 4);
    }
    if (size == 0) return 0;
    const auto placed = [bytes](std::size_t at) {
      return load<std::uint8_t>(bytes + at) << 8 * at;
    };
    return placed(0) | placed(size / 2) | placed(size - 1);
  }

  State start_;
};

/// Maps digests evenly onto [0, count), keeping their order.
inline std::size_t scaled(std::uint64_t digest, std::size_t count) noexcept {
  return static_cast<std::size_t>(static_cast<__uint128_t>(digest) * count >> 64U);
}

}  // namespace lanyard::index
