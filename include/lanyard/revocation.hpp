#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace lanyard {

/// Microseconds since the Unix epoch. The journal issues stamps in one strict order, whatever the
/// clocks of the application servers say.
class Stamp {
 public:
  constexpr Stamp() noexcept = default;
  constexpr explicit Stamp(std::int64_t micros) noexcept : micros_(micros) {}

  /// Rounds down, so that a coarse time errs towards revoked.
  template <typename Duration>
  constexpr Stamp(std::chrono::time_point<std::chrono::system_clock, Duration> time) noexcept
      : micros_(std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch()).count()) {}

  [[nodiscard]] constexpr std::int64_t micros() const noexcept { return micros_; }
  [[nodiscard]] constexpr std::chrono::sys_time<std::chrono::microseconds> time() const noexcept {
    return std::chrono::sys_time<std::chrono::microseconds>(std::chrono::microseconds(micros_));
  }

  friend constexpr auto operator<=>(Stamp, Stamp) noexcept = default;

 private:
  std::int64_t micros_ = 0;
};

/// How far back the in-memory index reaches. A token last checked before that needs `verify`.
inline constexpr std::chrono::hours revocation_window{12};
/// How long the journal keeps a principal's latest cutoff.
inline constexpr std::chrono::days cutoff_retention{30};

enum class Scope : std::uint8_t { user = 0, group = 1, session = 2 };

enum class Effect : std::uint8_t {
  log_out = 0,         ///< Tokens issued up to the stamp are dead.
  refresh_claims = 1,  ///< Tokens last checked up to the stamp must reload their claims.
};

/// Whom a revocation is about. Ids are arbitrary bytes, and each scope has its own.
class Principal {
 public:
  Principal(Scope scope, std::string_view id) : scope_(scope), id_(id) {}

  static Principal user(std::string_view uid) { return {Scope::user, uid}; }
  /// A brand, an organisation: whatever tokens list in `groups`.
  static Principal group(std::string_view id) { return {Scope::group, id}; }
  /// One device's login. Session ids must be unique across users.
  static Principal session(std::string_view id) { return {Scope::session, id}; }

  [[nodiscard]] Scope scope() const noexcept { return scope_; }
  [[nodiscard]] const std::string& id() const noexcept { return id_; }

 private:
  Scope scope_;
  std::string id_;
};

/// What a revocation check needs to know of a token. Borrowed until the call returns.
struct Token {
  std::string_view uid{};
  std::span<const std::string_view> groups{};
  std::string_view session{};  ///< Empty if the token has none.
  Stamp issued_at{};
  Stamp checked_at{};  ///< From the last `verify`, if there was one.
};

/// Ordered from best to worst.
enum class Verdict : std::uint8_t { valid, needs_refresh, logged_out };

/// The enumerator's name, such as "logged_out".
std::string_view toString(Verdict verdict) noexcept;

struct Verification {
  Verdict verdict = Verdict::logged_out;
  /// Taken in the same step as the check. Unless the token is logged out, this is its next
  /// `checked_at`; on `needs_refresh`, reload the claims first.
  Stamp checked_at;
};

}  // namespace lanyard
