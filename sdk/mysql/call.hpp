#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "journal/position.hpp"
#include "lanyard/result.hpp"

namespace lanyard::mysql {

/// Whatever any kind of call may want to know.
struct Answer {
  Stamp stamp;
  Verdict verdict = Verdict::logged_out;
  journal::Position tail{};
  std::string chunk_key{};
};

/// A call that takes a stamp.
struct Call {
  enum class Kind : std::uint8_t { now, revoke, verify, heartbeat, chunk_key };

  Kind kind = Kind::now;
  /// A revoke's log entries, a verify's subjects, or the proposed chunk key.
  std::vector<std::string> items{};
  std::string link{};  ///< Of a revoke. It is also what a second copy is recognised by.
  Stamp issued_at{};
  Stamp checked_at{};
  /// Emptied once it has been called.
  std::function<void(Result<Answer>)> done{};

  Instant deadline{};
  bool maybe_applied = false;  ///< A revoke of which a copy went unanswered.

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = 0;
    for (const std::string& item : items) total += item.size();
    return total;
  }
};

}  // namespace lanyard::mysql
