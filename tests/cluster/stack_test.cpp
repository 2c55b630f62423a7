#include "stack/cluster.hpp"
#include "stack/sentinels.hpp"
#include "support/catch.hpp"
#include "support/servers.hpp"
#include "topology/slot.hpp"

namespace lanyard::test {
namespace {

using Indexes = std::vector<std::size_t>;

TEST_CASE("A Cluster forms, fails over and takes its old primary back") {
  stack::Cluster cluster(GENERATE(from_range(engines())));
  CHECK(cluster.primaries() == Indexes{0, 3, 6});
  CHECK(cluster.primaryOf(topology::slot_count - 1) == 6);
  CHECK(cluster.replicasOf(0) == Indexes{1, 2});

  cluster.node(0).kill();
  cluster.settle();
  const std::size_t successor = cluster.primaryOf(0);
  CHECK((successor == 1 || successor == 2));

  cluster.node(0).restart();
  cluster.settle();
  CHECK(cluster.replicasOf(0) == Indexes{0, 3 - successor});
}

TEST_CASE("A key follows its slot to a new shard and back") {
  stack::Cluster cluster({.shards = 1,
                          .copies = 2,
                          .store = {.engine = GENERATE(from_range(engines())), .password = "a b"}});
  const topology::Slot slot = topology::slotOf("key");
  cluster.node(0).shell().require({"SET", "key", "value"});

  const std::size_t added = cluster.addShard();
  cluster.moveSlots(slot - 50U, slot + 50U, added);
  CHECK(cluster.primaryOf(slot) == added);
  CHECK(cluster.node(added).call({"GET", "key"}).text() == "value");

  cluster.removeShard(added);
  CHECK(cluster.addresses().size() == 2);
  CHECK(cluster.node(0).call({"GET", "key"}).text() == "value");
}

TEST_CASE("Sentinels replace a dead primary") {
  stack::ReplicaSet set(2, GENERATE(from_range(engines())));
  stack::Sentinels sentinels(set);
  set.primary().kill();
  sentinels.settle();
  CHECK(set.primary().info("connected_slaves") == "1");
}

}  // namespace
}  // namespace lanyard::test
