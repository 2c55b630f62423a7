#pragma once

#include <cstdint>

#include "stack/cluster.hpp"

namespace lanyard::bench {

enum class Death : std::uint8_t { kill, freeze };

/// What callers saw from the failure of a primary until its shard took writes again.
struct Outage {
  double errors = 0;
  double lost_writes = 0;
  double promotion_ms = 0;
  double resumption_ms = 0;
  double longest_read_ms = 0;
  double read_p99_ratio = 0;
  double write_p99_ratio = 0;
};

/// Fails the primary of the shard that the seed picks, and leaves the Cluster whole again.
Outage measureOutage(stack::Cluster& cluster, Death death, std::uint64_t seed);

}  // namespace lanyard::bench
