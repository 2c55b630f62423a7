#include "chunks/envelope.hpp"

#include "index/digest.hpp"

namespace lanyard::chunks {
namespace {

constexpr std::uint64_t version = 1;
constexpr std::size_t version_word = 1;
constexpr std::size_t checksum_word = 2;

std::uint64_t checksumOfBody(std::string_view bytes) {
  return checksum(bytes.substr(envelope_words * word_bytes));
}

}  // namespace

std::uint64_t checksum(std::string_view bytes) {
  return index::Digester({})(bytes);
}

void seal(std::string& bytes, std::string_view magic) {
  magic.copy(bytes.data(), word_bytes);
  setWord(bytes, version_word, version);
  setWord(bytes, checksum_word, checksumOfBody(bytes));
}

bool isNewer(std::string_view bytes, std::string_view magic) {
  return bytes.size() >= 2 * word_bytes && bytes.starts_with(magic) &&
         wordAt(bytes, version_word) > version;
}

Result<void> checkEnvelope(std::string_view bytes, std::string_view magic, std::size_t words) {
  if (isNewer(bytes, magic)) {
    return Error(ErrorCode::protocol, "has format version " +
                                          std::to_string(wordAt(bytes, version_word)) +
                                          ", which needs a newer Lanyard");
  }
  if (bytes.size() < words * word_bytes) return corrupt("it is cut short");
  if (!bytes.starts_with(magic) || wordAt(bytes, version_word) != version) {
    return corrupt("it does not start with " + std::string(magic) + " and a version");
  }
  if (wordAt(bytes, checksum_word) != checksumOfBody(bytes)) {
    return corrupt("its checksum is wrong, so it was changed or cut short");
  }
  return {};
}

Error corrupt(std::string_view why) {
  return {ErrorCode::protocol, "is corrupt: " + std::string(why)};
}

}  // namespace lanyard::chunks
