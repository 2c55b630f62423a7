#include "chunks/head.hpp"

#include "chunks/envelope.hpp"
#include "chunks/window.hpp"

namespace lanyard::chunks {
namespace {

enum Word : std::uint8_t {
  key_low_word = envelope_words,
  key_high_word,
  origin_word,
  edition_word,
  after_word,
  until_word,
  entry_stamp_word,
  entry_sequence_word,
  link_size_word,
  chunk_count_word,
  header_words,
};

/// The window, the lineage and the least count.
constexpr std::size_t words_per_chunk = 3;

Stamp stampAt(std::string_view bytes, std::size_t place) {
  return Stamp(static_cast<std::int64_t>(wordAt(bytes, place)));
}

void setStamp(std::string& bytes, std::size_t place, Stamp stamp) {
  setWord(bytes, place, static_cast<std::uint64_t>(stamp.micros()));
}

bool inRange(Stamp stamp) {
  return stamp >= Stamp() && stamp.micros() <= index::Entry::last_micros;
}

}  // namespace

Result<Head> Head::decode(std::string_view bytes) {
  if (auto sealed = checkEnvelope(bytes, magic, header_words); !sealed.ok()) return sealed.error();
  const std::uint64_t count = wordAt(bytes, chunk_count_word);
  const std::uint64_t link_size = wordAt(bytes, link_size_word);
  const std::size_t words = header_words + count * words_per_chunk;
  if (count > most_bytes || link_size > most_bytes ||
      bytes.size() != words * word_bytes + link_size) {
    return corrupt("its size does not match its counts");
  }

  Head head{.key = {wordAt(bytes, key_low_word), wordAt(bytes, key_high_word)},
            .origin = wordAt(bytes, origin_word),
            .edition = wordAt(bytes, edition_word),
            .complete_after = stampAt(bytes, after_word),
            .complete_until = stampAt(bytes, until_word),
            .position = {{stampAt(bytes, entry_stamp_word), wordAt(bytes, entry_sequence_word)},
                         std::string(bytes.substr(words * word_bytes))}};
  if (!inRange(head.complete_after) || !inRange(head.complete_until) ||
      !inRange(head.position.id.stamp) || head.complete_after > head.complete_until) {
    return corrupt("its stamps are out of range");
  }
  for (std::size_t place = header_words; place < words; place += words_per_chunk) {
    const Stamp window = stampAt(bytes, place);
    const Extent least{wordAt(bytes, place + 1), wordAt(bytes, place + 2)};
    const bool in_order = head.chunks.empty() || head.chunks.rbegin()->first < window;
    if (!inRange(window) || window != windowOf(window) || !in_order ||
        least.count > Chunk::most_records) {
      return corrupt("its list of chunks is wrong");
    }
    head.chunks.emplace(window, least);
  }
  return head;
}

std::string Head::encode() const {
  std::string bytes((header_words + chunks.size() * words_per_chunk) * word_bytes, '\0');
  setWord(bytes, key_low_word, key.low);
  setWord(bytes, key_high_word, key.high);
  setWord(bytes, origin_word, origin);
  setWord(bytes, edition_word, edition);
  setStamp(bytes, after_word, complete_after);
  setStamp(bytes, until_word, complete_until);
  setStamp(bytes, entry_stamp_word, position.id.stamp);
  setWord(bytes, entry_sequence_word, position.id.sequence);
  setWord(bytes, link_size_word, position.link.size());
  setWord(bytes, chunk_count_word, chunks.size());
  std::size_t place = header_words;
  for (const auto& [window, least] : chunks) {
    setStamp(bytes, place++, window);
    setWord(bytes, place++, least.lineage);
    setWord(bytes, place++, least.count);
  }
  bytes += position.link;
  seal(bytes, magic);
  return bytes;
}

}  // namespace lanyard::chunks
