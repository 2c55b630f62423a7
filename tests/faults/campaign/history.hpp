#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace lanyard::campaign {

/// On the monotonic clock, which all processes of a machine share.
using Time = std::chrono::microseconds;
Time currentTime();

enum class Action : std::uint8_t {
  get,
  set,
  replace,
  remove,
  remove_record,
  compare_and_set,
  now,
  revoke,
  is_revoked,
};

std::string_view toString(Action action);

enum class Answer : std::uint8_t {
  yes,          ///< Success, true, or a value.
  no,           ///< False, or no value.
  not_applied,  ///< An error with that outcome.
  unknown,      ///< An error with that outcome.
  stale,        ///< `isRevoked` could not know.
};

/// One call of one client. Every record has one key, so the uid names the value.
struct Call {
  unsigned client = 0;
  Action action = Action::get;
  std::string uid{};
  Time start{};
  Time end{};
  Answer answer = Answer::yes;
  std::string value{};     ///< Written or read. No two calls write the same one.
  std::string expected{};  ///< Of `compareAndSet`. Empty for "absent".
  std::int64_t stamp = 0;  ///< Returned, or the `issued_at` of `isRevoked`.
  std::string error{};

  [[nodiscard]] bool failed() const {
    return answer == Answer::not_applied || answer == Answer::unknown;
  }
};

/// What a client's process held at one moment.
struct Usage {
  std::size_t resident_bytes = 0;
  std::size_t descriptors = 0;
};

struct History {
  std::vector<Call> calls;
  std::vector<Usage> usage;

  /// Reads the lines that the two operators below write. Throws at any other.
  static History parse(const std::string& text);
};

std::ostream& operator<<(std::ostream& out, const Call& call);
std::ostream& operator<<(std::ostream& out, const Usage& usage);

}  // namespace lanyard::campaign
