#include "index/filter.hpp"

#include <algorithm>

namespace lanyard::index {
namespace {

constexpr int bits_per_pattern = 5;
constexpr std::size_t least_words = 512;
constexpr std::size_t huge_page_words = (std::size_t{2} << 20U) / sizeof(std::uint64_t);

/// 16 bits a record let 0.5% of other digests through. Once the filter strains the processor's
/// cache, it is cheaper to let 1.4% through with 11 bits. Every lookup reads it, so it is sized in
/// whole huge pages where that changes it little.
std::size_t wordsFor(std::size_t records) {
  const std::size_t words =
      std::max(std::clamp(records / 4, least_words, 2 * huge_page_words), records / 6);
  const std::size_t in_huge_pages =
      (words + huge_page_words / 5) / huge_page_words * huge_page_words;
  return in_huge_pages >= words - words / 5 ? in_huge_pages : words;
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
