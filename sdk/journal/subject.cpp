#include "journal/subject.hpp"

namespace lanyard::journal {
namespace {

constexpr std::string_view scope_letters = "ugs";
constexpr std::string_view effect_letters = "lr";
constexpr std::size_t length_bytes = 2;
constexpr std::size_t letter_bytes = 2;

}  // namespace

std::string Subject::encode() const {
  std::string bytes{scope_letters.at(static_cast<std::size_t>(scope)),
                    effect_letters.at(static_cast<std::size_t>(effect))};
  return bytes.append(id);
}

std::optional<Subject> Subject::decode(std::string_view bytes) {
  if (bytes.size() < letter_bytes) return std::nullopt;
  const auto scope = scope_letters.find(bytes[0]);
  const auto effect = effect_letters.find(bytes[1]);
  if (scope == std::string_view::npos || effect == std::string_view::npos) return std::nullopt;
  return Subject{static_cast<Scope>(scope), static_cast<Effect>(effect),
                 bytes.substr(letter_bytes)};
}

void pack(const Subject& subject, std::string& packed) {
  const std::string bytes = subject.encode();
  packed += static_cast<char>(bytes.size() & 0xFFU);
  packed += static_cast<char>(bytes.size() >> 8U);
  packed += bytes;
}

std::optional<Subject> unpack(std::string_view& packed) {
  if (packed.size() < length_bytes) return std::nullopt;
  const std::size_t size = static_cast<unsigned char>(packed[0]) +
                           (std::size_t{static_cast<unsigned char>(packed[1])} << 8U);
  const auto bytes = packed.substr(length_bytes, size);
  const auto subject = bytes.size() == size ? Subject::decode(bytes) : std::nullopt;
  if (subject) packed.remove_prefix(length_bytes + size);
  return subject;
}

}  // namespace lanyard::journal
