#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "support/clients.hpp"

namespace lanyard::test {

/// Notices a fault soon, yet has time to ride it out. The feed is off, so that every request and
/// connection is the test's own.
inline Options watchful(Options options) {
  options.timeout = std::chrono::seconds(20);
  options.stall_timeout = std::chrono::milliseconds(400);
  options.probe_interval = std::chrono::milliseconds(50);
  options.feed = false;
  return options;
}

inline Options watchful(const std::string& url) {
  return watchful(*Options::fromUrl(url));
}

/// For tests that wait for a call to fail.
inline Options impatient(const std::string& url) {
  Options options = watchful(url);
  options.timeout = std::chrono::milliseconds(700);
  return options;
}

[[nodiscard]] inline bool becomes(const Client& client, const Address& node, NodeState state) {
  return eventually([&] { return statsOf(client, node).state == state; });
}

/// Waits until every one of so many nodes takes calls in its role.
[[nodiscard]] inline bool settles(const Client& client, std::size_t nodes) {
  return eventually([&] {
    std::size_t serving = 0;
    for (const NodeStats& node : client.stats().nodes) {
      if (node.state == NodeState::healthy && node.role != NodeRole::unknown) ++serving;
    }
    return serving == nodes;
  });
}

/// The error as "code: message", or "ok".
template <typename T>
std::string told(const Result<T>& result) {
  if (result.ok()) return "ok";
  return std::string(toString(result.error().code)) + ": " + result.error().message;
}

}  // namespace lanyard::test
