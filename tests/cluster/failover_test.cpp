#include <atomic>
#include <thread>

#include "cluster/outage.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("no caller notices that a Cluster's primary dies or freezes, or comes back") {
  checkPrimaryOutage(Elector::cluster);
}

TEST_CASE("no caller notices CLUSTER FAILOVER") {
  Deployment store(Elector::cluster, GENERATE(from_range(engines())));
  const Client client = connect(patient(store.url()));
  Load load(client, load_threads);
  for (int round = 0; round < 2; ++round) {
    REQUIRE(load.advances());
    stack::StoreServer& successor = *store.replicas().front();
    successor.shell().require({"CLUSTER", "FAILOVER"});
    REQUIRE(eventually([&] { return client.now().ok() && successor.info("role") == "master"; }));
    *client.set(theme, std::to_string(round));
    CHECK(comesToHold(successor, std::to_string(round)));
    store.settle();
  }
  CHECK(load.stop() == "");
  CHECK(client.stats().failed_calls == 0);
}

TEST_CASE("a shard that is down holds up no other, and its callers share each refresh", "[C4]") {
  Deployment store(Elector::cluster, GENERATE(from_range(engines())));
  stack::Cluster& cluster = store.cluster();
  const std::string elsewhere = "alice";
  REQUIRE(cluster.primaryOf(topology::slotOf(elsewhere)) != cluster.primaryOf(journal_slot));
  Options options = patient(store.url());
  options.feed = false;
  const auto began = std::chrono::steady_clock::now();
  const Client client = connect(options);
  const stack::StoreServer& successor = *store.replicas().front();
  store.putOffElections();
  store.primary().freeze();

  constexpr std::size_t waiting = 200;
  std::atomic<std::size_t> written = 0;
  std::vector<std::jthread> threads;
  while (threads.size() < waiting) {
    threads.emplace_back([&] { written += client.set(theme, "dark").ok() ? 1 : 0; });
  }
  CHECK(eventually([&] { return client.stats().pending_calls == waiting; }));
  for (int round = 0; round < 100; ++round) {
    *client.set({elsewhere, "blog", "round"}, std::to_string(round));
    CHECK(*client.get({elsewhere, "blog", "round"}) == std::to_string(round));
  }
  CHECK(client.stats().pending_calls == waiting);
  store.elect(successor);
  threads.clear();
  CHECK(written == waiting);

  std::int64_t maps_sent = 0;
  for (std::size_t index = 0; index < cluster.size(); ++index) {
    if (!cluster.node(index).live()) continue;
    const std::string calls = cluster.node(index).info("cmdstat_cluster|slots");
    if (!calls.empty()) maps_sent += std::stoll(calls.substr(calls.find('=') + 1));
  }
  CHECK(maps_sent > 0);
  CHECK(maps_sent <= 1 + (std::chrono::steady_clock::now() - began) / 20ms);
}

}  // namespace
}  // namespace lanyard::test
