#include "cluster/deployment.hpp"
#include "stack/directory.hpp"

namespace lanyard::test {
namespace {

void checkEveryShardServes(const Client& client, stack::Cluster& cluster) {
  for (int user = 0; user < 30; ++user) {
    const std::string uid = "user" + std::to_string(user);
    *client.set({uid, "blog", "name"}, uid);
    CHECK(*client.get({uid, "blog", "name"}) == uid);
  }
  for (const std::size_t primary : cluster.primaries()) {
    CHECK(statsOf(client, cluster.address(primary)).requests > 0);
  }
}

TEST_CASE("one address is enough, a replica's too, and may die afterwards") {
  stack::Cluster cluster(GENERATE(from_range(engines())));
  checkEveryShardServes(connect(cluster.node(0).url()), cluster);
  const Client client = connect(cluster.node(1).url());
  cluster.node(1).kill();
  checkEveryShardServes(client, cluster);
  checkEveryShardServes(connect(stack::urlOf({cluster.address(1), cluster.address(2)})), cluster);
}

#if LANYARD_WITH_ZOOKEEPER
TEST_CASE("a node that leaves ZooKeeper serves for as long as it has slots") {
  stack::Directory directory(LANYARD_PROGRAM);
  stack::Cluster cluster(GENERATE(from_range(engines())));
  directory.add({cluster.address(0)});
  const Client client = connect(directory.url());
  checkEveryShardServes(client, cluster);

  directory.add({cluster.address(4)});
  directory.remove(cluster.address(0));
  const auto refreshes = client.stats().topology_refreshes;
  REQUIRE(eventually([&] { return client.stats().topology_refreshes > refreshes + 1; }));
  checkEveryShardServes(client, cluster);
  CHECK(statsOf(client, cluster.address(0)).state == NodeState::healthy);
}
#endif

TEST_CASE("seeds of two stores are refused, and named") {
  const stack::Engine engine = GENERATE(from_range(engines()));
  const stack::ClusterSettings single{.shards = 1, .copies = 1, .store = {.engine = engine}};
  const stack::Cluster one(single);
  const stack::Cluster other(single);
  const stack::StoreServer alone(engine);
  for (const Address& stranger : {other.address(0), alone.address()}) {
    const auto client = Client::connect(stack::urlOf({one.address(0), stranger}));
    REQUIRE(codeOf(client) == ErrorCode::conflict);
    CHECK(contains(client.error().message, stranger.toString()));
    CHECK(contains(client.error().message, one.address(0).toString()));
  }
}

TEST_CASE("slots that nobody has are a clear error") {
  const stack::Port bus;
  const stack::StoreServer server(
      {.engine = GENERATE(from_range(engines())),
       .config = {"cluster-enabled yes", "cluster-require-full-coverage no",
                  "cluster-port " + std::to_string(bus.number())}});
  const auto refused = Client::connect(impatient(server.url()));
  REQUIRE(codeOf(refused) == ErrorCode::unavailable);
  CHECK(contains(refused.error().message, "no slots assigned"));

  server.shell().require({"CLUSTER", "ADDSLOTS", "0"});
  const auto unserved = connect(impatient(server.url())).get(theme);
  REQUIRE(codeOf(unserved) == ErrorCode::unavailable);
  CAPTURE(unserved.error().message);
  CHECK(contains(unserved.error().message, "slot " + std::to_string(journal_slot)));
}

}  // namespace
}  // namespace lanyard::test
