#pragma once

#include "pool/request.hpp"

/// When the answers of replicas may stand in for that of a primary that is down.
namespace lanyard::pool {

constexpr bool mayBeWitnessed(Access access) {
  return access == Access::witnessed_read || access == Access::witnessed_read_of_pairs;
}

/// "Not found" is also what a replica says when it has restarted empty, so it never counts.
bool isFinding(resp::Frame reply);

bool agree(Access access, resp::Frame one, resp::Frame other);

}  // namespace lanyard::pool
