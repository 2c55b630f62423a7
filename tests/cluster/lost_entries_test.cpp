#include <filesystem>

#include "cluster/deployment.hpp"

namespace lanyard::test {
namespace {

namespace fs = std::filesystem;

void checkRecovery(const Client& watcher, const Client& revoker, Stamp lost) {
  const Stamp cutoff = *revoker.revoke(Principal::user("later"));
  CHECK(learnsOf(watcher, "later", cutoff));
  CHECK(eventually([&] { return watcher.stats().feed_rescans > 0; }));
  CHECK(*watcher.isRevoked("lost", lost));
  CHECK(eventually([&] { return watcher.isRevoked("innocent", lost).ok(); }));
  CHECK_FALSE(*watcher.isRevoked("innocent", lost));
}

TEST_CASE("running clients keep a logout that a restore has undone", "[L9]") {
  const stack::Engine engine = GENERATE(from_range(engines()));
  std::optional<stack::Cluster> cluster;
  std::optional<stack::StoreServer> alone;
  const bool clustered = GENERATE(false, true);
  stack::StoreServer& server = clustered
                                   ? cluster
                                         .emplace(stack::ClusterSettings{
                                             .shards = 1, .copies = 1, .store = {.engine = engine}})
                                         .node(0)
                                   : alone.emplace(engine);
  const Client revoker = connect(patient(server.url()));
  const Client watcher = connect(patient(server.url()));
  const Stamp kept = *revoker.revoke(Principal::user("kept"));

  const stack::TempFolder backup;
  const fs::path data = server.folder().file("appendonlydir");
  server.freeze();
  fs::copy(data, backup.path());
  server.thaw();
  const Stamp lost = *revoker.revoke(Principal::user("lost"));
  REQUIRE(learnsOf(watcher, "lost", lost));

  server.kill();
  fs::remove_all(data);
  fs::copy(backup.path(), data);
  server.restart();
  REQUIRE(eventually([&] { return watcher.stats().feed_rescans > 0; }));
  checkRecovery(watcher, revoker, lost);
  const Client later = connect(server.url());
  CHECK(*later.isRevoked("kept", kept));
  CHECK_FALSE(*later.isRevoked("lost", lost));
}

TEST_CASE("the feed recovers from a failover that loses one entry and renumbers one", "[L9]") {
  const Elector elector = GENERATE(Elector::cluster, Elector::sentinels);
  Deployment store(elector, GENERATE(from_range(engines())));
  const Client revoker = connect(patient(store.url()));
  // Neither its revocation nor its feed waits for the replicas.
  const Client watcher = connect(patient(store.url() + "?copies=1"));
  const Stamp issued = *revoker.revoke(Principal::user("kept"));
  stack::StoreServer& primary = store.primary();
  const auto replicas = store.replicas();

  store.stall(replicas);
  const Stamp lost = *watcher.revoke(Principal::user("lost"));
  Promise<Stamp> resent;
  revoker.asyncRevoke(Principal::user("renumbered"), resent.callback());
  REQUIRE(learnsOf(watcher, "renumbered", issued));
  primary.kill();
  for (auto* replica : replicas) replica->thaw();

  CHECK(learnsOf(watcher, "renumbered", *resent.get()));
  checkRecovery(watcher, revoker, lost);
}

}  // namespace
}  // namespace lanyard::test
