#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "stack/minio_server.hpp"
#include "stack/replica_set.hpp"
#include "stack/store_server.hpp"
#include "stack/wait.hpp"
#include "stack/zookeeper_server.hpp"

namespace lanyard::test {

/// The engines to test against: `GENERATE(from_range(engines()))`. Valkey is left out, with a
/// notice, only outside CI and where scripts/setup cannot install it. scripts/test also leaves it
/// out of its sanitizer runs.
std::vector<stack::Engine> engines();

/// Whether to test against MinIO. It is left out on the same terms as Valkey.
bool haveMinio();

/// For `REQUIRE(eventually(...))`.
[[nodiscard]] inline bool eventually(const std::function<bool()>& condition,
                                     std::chrono::milliseconds timeout = stack::patience) {
  return stack::waitUntil(condition, timeout);
}

}  // namespace lanyard::test
