#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "lanyard/revocation.hpp"

namespace lanyard::index {

inline constexpr Stamp before_all_stamps{std::numeric_limits<std::int64_t>::min()};

/// One revocation, in memory as it is stored. Bytes 0-7 are the digest of the principal's id, bytes
/// 8-14 the stamp, and byte 15 is `scope << 4 | effect`. Entries sort by digest, scope, effect and
/// then stamp.
struct Entry {
  static constexpr unsigned stamp_bits = 56;
  static constexpr std::int64_t last_micros = (std::int64_t{1} << stamp_bits) - 1;

  /// A stamp before 1970 or after the year 4253 is stored as the nearest that fits.
  static constexpr Entry of(std::uint64_t digest, Scope scope, Effect effect,
                            Stamp stamp) noexcept {
    const auto kind = static_cast<std::uint64_t>(scope) << 4U | static_cast<std::uint64_t>(effect);
    const auto micros = std::clamp<std::int64_t>(stamp.micros(), 0, last_micros);
    return {digest, kind << stamp_bits | static_cast<std::uint64_t>(micros)};
  }

  [[nodiscard]] constexpr Stamp stamp() const noexcept {
    return Stamp(static_cast<std::int64_t>(cutoff & std::uint64_t{last_micros}));
  }
  [[nodiscard]] constexpr Scope scope() const noexcept {
    return static_cast<Scope>(cutoff >> (stamp_bits + 4));
  }
  [[nodiscard]] constexpr Effect effect() const noexcept {
    return static_cast<Effect>(cutoff >> stamp_bits & 0xfU);
  }

  /// Whether the two differ at most in their stamps, so that only the later one matters.
  [[nodiscard]] constexpr bool sameSubject(const Entry& other) const noexcept {
    return digest == other.digest && (cutoff ^ other.cutoff) >> stamp_bits == 0;
  }

  friend constexpr auto operator<=>(const Entry&, const Entry&) noexcept = default;

  std::uint64_t digest;
  std::uint64_t cutoff;  ///< The stamp, the effect and the scope.
};

static_assert(sizeof(Entry) == 16 && std::is_trivial_v<Entry>);

}  // namespace lanyard::index
