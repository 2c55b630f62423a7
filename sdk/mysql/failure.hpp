#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "lanyard/address.hpp"

namespace lanyard::mysql {

/// Why an attempt failed. The message is to follow "the journal at host:port".
struct Failure {
  ErrorCode code;
  std::string message;
  bool transient = false;   ///< Another attempt, on a new connection, may succeed.
  bool unanswered = false;  ///< The server may have run what was sent.
  unsigned number = 0;      ///< The server's or the connector's.

  [[nodiscard]] Error toError(const Address& server, Outcome outcome = Outcome::not_applied) const;
};

enum class Phase : std::uint8_t { connecting, connected };

/// From an error of the server or the connector.
Failure classify(unsigned number, std::string_view text, Phase phase);

Failure silence();
Failure closedJournal();
Failure readOnlyServer();
Failure unreadableReply();
Failure outOfResources(const std::exception& thrown);

/// How long to wait after so many failures in a row. The first is retried at once.
std::chrono::milliseconds backoff(unsigned failures);

}  // namespace lanyard::mysql
