#include "cluster/deployment.hpp"

namespace lanyard::test {
namespace {

TEST_CASE("without a primary, a read takes what the replicas agree on, and otherwise waits") {
  const Elector elector = GENERATE(Elector::cluster, Elector::administrator);
  const stack::Engine engine = GENERATE(from_range(engines()));
  CAPTURE(elector, engine);
  Deployment store(elector, engine);
  const Client client = connect(patient(store.url()));
  const RecordId shop{journal_uid, "shop"};
  *client.update(shop, Changes().set("cart", "1").set("coupon", "2"));
  *client.set(theme, "old");
  store.settle();
  store.putOffElections();

  const auto replicas = store.replicas();
  store.stall({replicas[1]});
  *client.set(theme, "new");
  store.primary().kill();
  replicas[1]->thaw();

  const auto readsSettledValues = [&] {
    CHECK(*client.get({journal_uid, "shop", "cart"}) == "1");
    CHECK(*client.getRecord(shop) == Record{{"cart", "1"}, {"coupon", "2"}});
    CHECK(*client.services(journal_uid) == std::vector<std::string>{"blog", "shop"});
  };
  const auto replica_reads = client.stats().replica_reads;
  readsSettledValues();
  Promise<Client::Value> disputed;
  Promise<Record> disputed_record;
  Promise<Client::Value> absent;
  client.asyncGet(theme, disputed.callback());
  client.asyncGetRecord({journal_uid, "blog"}, disputed_record.callback());
  client.asyncGet({journal_uid, "shop", "absent"}, absent.callback());
  if (elector == Elector::cluster) {
    // The replicas must go on once the Cluster has declared the primary failed.
    REQUIRE(eventually(
        [&] { return contains(replicas[0]->call({"CLUSTER", "NODES"}).text(), "master,fail "); }));
  }
  readsSettledValues();
  CHECK(client.stats().replica_reads == replica_reads + 6);
  CHECK(client.stats().pending_calls == 3);

  store.elect(*replicas[0]);
  CHECK(*disputed.get() == "new");
  CHECK(*disputed_record.get() == Record{{"theme", "new"}});
  CHECK(*absent.get() == std::nullopt);
}

TEST_CASE("a primary that was replaced is not read, even when its successor dies") {
  stack::ReplicaSet set(2, GENERATE(from_range(engines())));
  const Client client = connect(impatient(set.url()));
  *client.set(theme, "old");
  set.settle();
  set.node(0).kill();
  REQUIRE(eventually([&] {
    return client.get(theme).ok() &&
           statsOf(client, set.node(0).address()).state == NodeState::unhealthy;
  }));
  set.promote(1);
  *client.set(theme, "new");

  set.node(0).restart();
  REQUIRE(eventually(
      [&] { return statsOf(client, set.node(0).address()).state == NodeState::healthy; }));
  CHECK(*client.compareAndSet(theme, "new", "newer"));
  set.node(1).kill();
  CHECK(codeOf(client.get(theme)) == ErrorCode::unavailable);
  set.promote(2);
  CHECK(*client.get(theme) == "newer");
}

}  // namespace
}  // namespace lanyard::test
