#include "chunks/chunk.hpp"

#include <algorithm>

#include "chunks/envelope.hpp"
#include "chunks/window.hpp"

namespace lanyard::chunks {
namespace {

using index::Entry;

enum Word : std::uint8_t {
  window_word = envelope_words,
  length_word,
  fingerprint_word,
  lineage_word,
  count_word,
  header_words,
};
static_assert(header_words * word_bytes == Chunk::header_bytes);

constexpr auto window_micros = static_cast<std::uint64_t>(window_length.count());

Result<void> checkEntries(std::span<const Entry> entries, Stamp window) {
  for (const Entry& entry : entries) {
    if (static_cast<std::uint64_t>(entry.stamp().micros() - window.micros()) >= window_micros) {
      return corrupt("it has a record from another window");
    }
    if (entry.scope() > Scope::session || entry.effect() > Effect::refresh_claims) {
      return corrupt("it has a record of an unknown kind");
    }
    if (&entry != entries.data() && *(&entry - 1) >= entry) {
      return corrupt("its records are out of order");
    }
  }
  return {};
}

}  // namespace

Chunk::Chunk(Stamp window, std::uint64_t key_fingerprint, std::uint64_t lineage)
    : bytes_(header_bytes, '\0') {
  setWord(bytes_, window_word, static_cast<std::uint64_t>(window.micros()));
  setWord(bytes_, length_word, window_micros);
  setWord(bytes_, fingerprint_word, key_fingerprint);
  setWord(bytes_, lineage_word, lineage);
  seal(bytes_, magic);
}

Result<Chunk> Chunk::decode(std::string bytes) {
  if (auto sealed = checkEnvelope(bytes, magic, header_words); !sealed.ok()) return sealed.error();
  const std::uint64_t count = wordAt(bytes, count_word);
  if (count > most_records || bytes.size() != header_bytes + count * sizeof(Entry)) {
    return corrupt("its size does not match its count");
  }
  const std::uint64_t start = wordAt(bytes, window_word);
  if (start > Entry::last_micros || start % window_micros != 0 ||
      wordAt(bytes, length_word) != window_micros) {
    return corrupt("its window is not a half hour");
  }
  Chunk chunk(std::move(bytes));
  if (auto valid = checkEntries(chunk.entries(), chunk.window()); !valid.ok()) return valid.error();
  return chunk;
}

Chunk Chunk::with(std::span<const Entry> added) const {
  std::string bytes(bytes_.size() + added.size_bytes(), '\0');
  bytes_.copy(bytes.data(), header_bytes);
  auto* const first = reinterpret_cast<Entry*>(bytes.data() + header_bytes);
  const auto count = static_cast<std::size_t>(
      std::set_union(entries().begin(), entries().end(), added.begin(), added.end(), first) -
      first);
  bytes.resize(header_bytes + count * sizeof(Entry));
  setWord(bytes, count_word, count);
  seal(bytes, magic);
  return Chunk(std::move(bytes));
}

Stamp Chunk::window() const {
  return Stamp(static_cast<std::int64_t>(wordAt(bytes_, window_word)));
}

std::uint64_t Chunk::keyFingerprint() const {
  return wordAt(bytes_, fingerprint_word);
}

Extent Chunk::extent() const {
  return {wordAt(bytes_, lineage_word), wordAt(bytes_, count_word)};
}

std::span<const Entry> Chunk::entries() const {
  // A string this long is on the heap, and so aligned.
  return {reinterpret_cast<const Entry*>(bytes_.data() + header_bytes), extent().count};
}

}  // namespace lanyard::chunks
