#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "lanyard/result.hpp"

/// What a chunk and `head` share: they are made of 8-byte words, of which the first three are the
/// magic, the version and a checksum of the rest. docs/formats.md has the layouts.
namespace lanyard::chunks {

inline constexpr std::size_t word_bytes = 8;
inline constexpr std::size_t envelope_words = 3;

inline std::uint64_t wordAt(std::string_view bytes, std::size_t place) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data() + place * word_bytes, word_bytes);
  return word;
}

inline void setWord(std::string& bytes, std::size_t place, std::uint64_t word) {
  std::memcpy(bytes.data() + place * word_bytes, &word, word_bytes);
}

/// SipHash-1-3 under the key of all zeros.
std::uint64_t checksum(std::string_view bytes);

/// Fills in the envelope of an object that is otherwise complete.
void seal(std::string& bytes, std::string_view magic);
/// Checks the envelope, and that there are at least so many words.
Result<void> checkEnvelope(std::string_view bytes, std::string_view magic, std::size_t words);
/// Whether it claims a later version than this code can judge.
bool isNewer(std::string_view bytes, std::string_view magic);

/// The message goes after the object's name.
Error corrupt(std::string_view why);

}  // namespace lanyard::chunks
