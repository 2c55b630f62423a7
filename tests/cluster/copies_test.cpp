#include "cluster/deployment.hpp"

namespace lanyard::test {
namespace {

TEST_CASE("a write that only a dying primary has is not confirmed until it is resent", "[W3]") {
  const Elector elector = GENERATE(Elector::cluster, Elector::sentinels);
  Deployment store(elector, GENERATE(from_range(engines())));
  const Client client = connect(patient(store.url()));
  *client.set(theme, "old");
  stack::StoreServer& primary = store.primary();
  const auto replicas = store.replicas();

  store.stall(replicas);
  Promise<void> written;
  client.asyncSet(theme, "new", written.callback());
  REQUIRE(comesToHold(primary, "new"));
  primary.kill();
  for (auto* replica : replicas) replica->thaw();
  CHECK(written.get().ok());
  CHECK(*client.get(theme) == "new");
}

TEST_CASE("the resend of an applied write is not confirmed while no replica has it", "[W4]") {
  const Elector elector = GENERATE(Elector::cluster, Elector::administrator);
  Deployment store(elector, GENERATE(from_range(engines())));
  const Client client = connect(impatient(store.url()));
  *client.set(theme, "old");
  const stack::StoreServer& primary = store.primary();
  for (auto* replica : store.replicas()) replica->freeze();

  Promise<void> written;
  client.asyncSet(theme, "new", written.callback());
  REQUIRE(comesToHold(primary, "new"));
  primary.shell().require({"CLIENT", "KILL", "TYPE", "normal"});
  const auto result = written.get();
  REQUIRE_FALSE(result.ok());
  CHECK(result.error().outcome == Outcome::unknown);
}

TEST_CASE("with too few copies a write fails and says so, and reads go on") {
  const Elector elector = GENERATE(Elector::cluster, Elector::administrator);
  const stack::Engine engine = GENERATE(from_range(engines()));
  CAPTURE(elector, engine);
  Deployment store(elector, engine);
  const Client running = connect(impatient(store.url()));
  const auto replicas = store.replicas();
  replicas[0]->kill();
  *running.set(theme, "dark");
  replicas[1]->kill();

  // A primary outside a Cluster keeps no record of the replicas that it once had.
  const Client later =
      connect(impatient(store.url() + (elector == Elector::cluster ? "" : "?copies=3")));
  for (const Client* client : {&later, &running}) {
    const auto refused = client->set({journal_uid, "blog", "font"}, "serif");
    REQUIRE(codeOf(refused) == ErrorCode::too_few_copies);
    CHECK(refused.error().outcome == Outcome::unknown);
    CHECK(contains(refused.error().message, "too few copies"));
    CHECK(*client->get(theme) == "dark");
  }
  replicas[0]->restart();
  CHECK(eventually([&] { return later.set(theme, "light").ok(); }));
}

}  // namespace
}  // namespace lanyard::test
