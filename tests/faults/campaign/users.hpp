#pragma once

#include <string>
#include <string_view>

#include "faults/campaign/history.hpp"

namespace lanyard::campaign {

inline constexpr unsigned client_count = 3;

/// The users of one kind. The clients load them and the faults aim at them.
struct Users {
  std::string_view kind;
  unsigned count;

  [[nodiscard]] std::string uid(unsigned number) const {
    return std::string(kind) + '-' + std::to_string(number);
  }
};

/// All clients set, replace and remove these.
inline constexpr Users shared_users{"shared", 24};
/// All clients read these and count them up with `compareAndSet`.
inline constexpr Users counters{"counter", 6};
/// One client sets each and soon removes it, so it is absent nearly all the time.
inline constexpr Users visitors{"visitor", client_count * 4};

/// How every value starts that this action writes for the user. It marks the request for a relay.
inline std::string valuePrefix(Action action, const std::string& uid) {
  return std::string(toString(action)) + '/' + uid + '/';
}

}  // namespace lanyard::campaign
