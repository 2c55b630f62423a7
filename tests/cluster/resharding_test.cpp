#include "cluster/outage.hpp"

namespace lanyard::test {
namespace {

TEST_CASE("no caller notices a shard being added, given its share and removed") {
  stack::Cluster cluster(GENERATE(from_range(engines())));
  const Client client = connect(patient(cluster.url()));
  constexpr int users = 200;
  const auto uid = [](int user) { return "user" + std::to_string(user); };
  const auto allAreThere = [&] {
    for (int user = 0; user < users; ++user) {
      REQUIRE(*client.get({uid(user), "blog", "name"}) == uid(user));
    }
  };
  for (int user = 0; user < users; ++user) *client.set({uid(user), "blog", "name"}, uid(user));
  Load load(client, load_threads);

  const std::size_t added = cluster.addShard();
  cluster.rebalance();
  allAreThere();
  CHECK(cluster.primaries().size() == 4);
  CHECK(statsOf(client, cluster.address(cluster.primaryBeside(added))).requests > 0);

  cluster.removeShard(added);
  allAreThere();
  CHECK(eventually([&] { return client.stats().nodes.size() == cluster.addresses().size(); }));
  CHECK(load.advances());
  CHECK(load.stop() == "");
  CHECK(client.stats().failed_calls == 0);
}

}  // namespace
}  // namespace lanyard::test
