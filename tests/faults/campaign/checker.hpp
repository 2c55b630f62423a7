#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "faults/campaign/history.hpp"

namespace lanyard::campaign {

enum class Breach : std::uint8_t {
  lost_write,
  applied_twice,
  removed_came_back,
  foreign_value,
  unapplied_write_visible,
  revoked_token_valid,
};

/// Such as "lost-write".
std::string_view toString(Breach breach);

struct Violation {
  Breach breach;
  Call witness;               ///< The call whose answer cannot be right.
  std::optional<Call> cause;  ///< The call that it contradicts, if there is one.
};

/// Judges the calls of all clients, given in any order, in O(n log n). Calls that overlap may take
/// effect in either order, and a read may see a write that is still in flight.
std::vector<Violation> check(std::span<const Call> calls, Time max_staleness);

/// One process's usage once it had warmed up, and at the end.
struct Trend {
  Usage warm;
  Usage last;

  /// The medians of the second quarter and of the last. Throws if there are too few samples.
  static Trend of(std::span<const Usage> samples);

  [[nodiscard]] bool memoryIsFlat() const;
  [[nodiscard]] bool descriptorsAreFlat() const;
};

}  // namespace lanyard::campaign
