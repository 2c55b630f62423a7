#include "chunks/key.hpp"

#include "chunks/envelope.hpp"

namespace lanyard::chunks {
namespace {

constexpr std::size_t key_bytes = 2 * word_bytes;

std::string bytesOf(index::DigestKey key) {
  std::string bytes(key_bytes, '\0');
  setWord(bytes, 0, key.low);
  setWord(bytes, 1, key.high);
  return bytes;
}

}  // namespace

std::uint64_t fingerprintOf(index::DigestKey key) {
  return index::Digester(key)("");
}

std::uint64_t originOf(std::string_view journal_address) {
  return checksum(journal_address);
}

Result<index::DigestKey> agreeOnKey(journal::Journal& journal, std::uint64_t origin,
                                    const objects::ObjectStore& store,
                                    const std::optional<Head>& head,
                                    std::optional<index::DigestKey> agreed_before) {
  const index::DigestKey proposed = agreed_before                    ? *agreed_before
                                    : head && head->origin == origin ? head->key
                                                                     : index::DigestKey::random();
  const auto kept = journal.chunkKey(bytesOf(proposed));
  if (!kept.ok()) return kept.error();
  if (kept->size() != key_bytes) {
    return Error(ErrorCode::protocol,
                 "the journal's chunk key is damaged: it is not 16 bytes long");
  }
  if (head && *kept != bytesOf(head->key)) return foreign(store, Head::name);
  return index::DigestKey{wordAt(*kept, 0), wordAt(*kept, 1)};
}

Error foreign(const objects::ObjectStore& store, const std::string& name) {
  return {ErrorCode::conflict,
          store.locate(name) +
              " was published from another journal or namespace; give each its own place in the "
              "option chunks"};
}

}  // namespace lanyard::chunks
