#include "support/catch.hpp"
#include "topology/routing_table.hpp"

namespace lanyard::topology {
namespace {

TEST_CASE("slotOf agrees with CLUSTER KEYSLOT") {
  CHECK(slotOf("") == 0);
  CHECK(slotOf("123456789") == 0x31C3);
  CHECK(slotOf("foo") == 12182);
}

TEST_CASE("a quorum of witnesses is the least that meets every set of confirming replicas") {
  for (unsigned copies = 2; copies <= 7; ++copies) {
    CHECK(2 * (confirmingReplicas(copies) + 1) > copies);
    for (std::size_t known = 0; known <= 8; ++known) {
      CAPTURE(copies, known);
      const Shard shard = replicatedShard(nullptr, std::vector<node::Node*>(known), copies);
      const std::size_t may_lack_a_write =
          std::max<std::size_t>(known, copies - 1) - confirmingReplicas(copies);
      CHECK(shard.witnesses_needed == may_lack_a_write + 1);
    }
  }
}

TEST_CASE("no replica is a witness for writes that none had to confirm") {
  CHECK(replicatedShard(nullptr, std::vector<node::Node*>(2), 1).witnesses_needed == 0);
}

}  // namespace
}  // namespace lanyard::topology
