#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lanyard/revocation.hpp"

namespace lanyard::journal {

/// A log entry's place in the order. One stamp can have several entries.
struct EntryId {
  Stamp stamp;
  std::uint64_t sequence = 0;

  /// `stamp-sequence`, the stream's own form.
  static std::optional<EntryId> parse(std::string_view text);
  [[nodiscard]] std::string toString() const;

  friend auto operator<=>(const EntryId&, const EntryId&) = default;
};

/// One particular entry. After a failover or a restore an id can name another entry than it did;
/// the random link tells them apart.
struct Position {
  EntryId id;
  std::string link;

  /// `stamp-sequence/link`
  static std::optional<Position> parse(std::string_view text);

  friend auto operator<=>(const Position&, const Position&) = default;
};

}  // namespace lanyard::journal
