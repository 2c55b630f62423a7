#include "journal/position.hpp"

#include "base/text.hpp"

namespace lanyard::journal {

std::optional<EntryId> EntryId::parse(std::string_view text) {
  const auto dash = text.find('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const auto micros = parseNumber<std::int64_t>(text.substr(0, dash));
  const auto sequence = parseNumber<std::uint64_t>(text.substr(dash + 1));
  if (!micros || !sequence) return std::nullopt;
  return EntryId{Stamp(*micros), *sequence};
}

std::string EntryId::toString() const {
  return std::to_string(stamp.micros()) + "-" + std::to_string(sequence);
}

std::optional<Position> Position::parse(std::string_view text) {
  const auto slash = text.find('/');
  const auto id = EntryId::parse(text.substr(0, slash));
  if (!id || slash == std::string_view::npos) return std::nullopt;
  return Position{*id, std::string(text.substr(slash + 1))};
}

}  // namespace lanyard::journal
