#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanyard/address.hpp"

namespace lanyard {

enum class LogLevel : std::uint8_t { debug, info, warning, error };

/// A client calls it on its callback thread. A message is one line of printable text, and never
/// holds a password or a stored value.
using LogSink = std::function<void(LogLevel, std::string_view)>;

enum class NodeState : std::uint8_t {
  joining,    ///< Known, but has not answered yet.
  healthy,    ///< Serves calls.
  unhealthy,  ///< Failed too often, and gets nothing but probes.
  draining,   ///< Left the membership, and finishes the calls that it has.
  removed,
};

enum class NodeRole : std::uint8_t { unknown, primary, replica, front };

/// The enumerators' names.
std::string_view toString(LogLevel level) noexcept;
std::string_view toString(NodeState state) noexcept;
std::string_view toString(NodeRole role) noexcept;

/// A node changed its state or its role.
struct NodeEvent {
  Address address;
  NodeState state = NodeState::joining;
  NodeRole role = NodeRole::unknown;
  std::string reason;  ///< The last failure, when the state is `unhealthy`.
};

struct NodeStats {
  Address address;
  NodeState state = NodeState::joining;
  NodeRole role = NodeRole::unknown;
  std::uint64_t requests = 0;  ///< Sent for calls, resends included and probes not.
  std::uint64_t failures = 0;  ///< Failed connects, broken connections and stalls.
  std::string last_failure;
};

/// Counters run from `connect`, and leave out the feed's own traffic.
struct Stats {
  std::uint64_t calls = 0;
  std::uint64_t failed_calls = 0;
  std::uint64_t resends = 0;
  std::uint64_t replica_reads = 0;  ///< Answered by agreeing replicas while a primary was down.
  std::uint64_t topology_refreshes = 0;
  std::size_t pending_calls = 0;
  std::size_t connections = 0;
  std::vector<NodeStats> nodes;

  std::size_t index_records = 0;
  std::size_t index_bytes = 0;
  std::uint64_t feed_rescans = 0;  ///< Times that the journal no longer matched the feed's place.
  /// Since the index was last proven complete. Empty when the feed is off.
  std::optional<std::chrono::milliseconds> feed_age;
};

}  // namespace lanyard
