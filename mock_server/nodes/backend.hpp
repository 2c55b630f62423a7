#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "commands/call.hpp"
#include "nodes/faults.hpp"
#include "nodes/request_log.hpp"

namespace lanyard::mock {

struct HeldRequest {
  std::size_t node;
  Session session;
  std::vector<std::string> words;
};

/// Everything behind the sockets. Only the network's thread touches it, `config` apart.
struct Backend {
  explicit Backend(Config settings) : config(std::move(settings)) {}

  /// Appends the request's reply to `out`, or says what it waits for.
  std::optional<Blocked> apply(std::size_t node, Session& session, Words words, std::string& out);
  /// Logs a request that has just arrived, and returns the fault that it must suffer.
  std::optional<Fault> admit(std::size_t node, std::uint64_t connection, Words words);
  std::vector<std::string> releaseHeld();

  const Config config;
  Store store;
  std::deque<Process> processes;  ///< One for each node.
  Faults faults;
  RequestLog log;
  std::vector<HeldRequest> held;
};

}  // namespace lanyard::mock
