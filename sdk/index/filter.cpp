#include "index/filter.hpp"

#include <algorithm>

namespace lanyard::index {
namespace {

constexpr int bits_per_pattern = 5;
constexpr std::size_t least_words = 512;
constexpr std::size_t most_roomy_words = (std::size_t{4} << 20U) / sizeof(std::uint64_t);

/// 16 bits a record let 0.5% of other digests through. Once the filter strains the processor's
/// cache, it is cheaper to let 1.4% through with 11 bits.
std::size_t wordsFor(std::size_t records) {
  return std::max(std::clamp(records / 4, least_words, most_roomy_words), records / 6);
}

constexpr std::array<std::uint64_t, 256> randomPatterns() {
  std::array<std::uint64_t, 256> patterns{};
  std::uint64_t state = 1;
  for (std::uint64_t& pattern : patterns) {
    while (std::popcount(pattern) < bits_per_pattern) {
      state = state * 6364136223846793005U + 1;  // A linear congruential generator.
      pattern |= std::uint64_t{1} << (state >> 58U);
    }
  }
  return patterns;
}

}  // namespace

constinit const std::array<std::uint64_t, 256> Filter::patterns = randomPatterns();

Filter::Filter(std::size_t records)
    : owner_(std::make_shared<PageArray<Word>>(wordsFor(records))),
      words_(owner_->begin()),
      size_(owner_->size()) {}

}  // namespace lanyard::index
