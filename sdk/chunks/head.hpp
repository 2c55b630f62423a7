#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "chunks/chunk.hpp"
#include "index/digest.hpp"
#include "journal/position.hpp"

namespace lanyard::chunks {

/// What the chunks are complete for.
struct Head {
  static constexpr const char* name = "head";
  static constexpr std::string_view magic = "LNYDHEAD";
  static constexpr std::size_t most_bytes = 65'536;

  static Result<Head> decode(std::string_view bytes);
  [[nodiscard]] std::string encode() const;

  index::DigestKey key{};
  /// Where its publisher found the journal: see `originOf`.
  std::uint64_t origin = 0;
  /// Drawn at each rebuild, after which a chunk may have changed without growing.
  std::uint64_t edition = 0;
  Stamp complete_after{};
  Stamp complete_until{};
  /// The last entry of the journal's log that is in the chunks.
  journal::Position position{};
  /// By window, the least that each live chunk holds.
  std::map<Stamp, Extent> chunks{};
};

}  // namespace lanyard::chunks
