#include "cluster/deployment.hpp"

namespace lanyard::test {
namespace {

using Names = std::vector<std::string>;

const std::string journal = "lanyard:v1:revocation:{journal}:";

bool comesToAnswer(const stack::StoreServer& node, const std::string& error_word) {
  return eventually([&] { return !node.info("errorstat_" + error_word).empty(); });
}

struct Move {
  stack::Cluster cluster{GENERATE(from_range(engines()))};
  std::size_t source = cluster.primaryOf(journal_slot);
  std::size_t target = source == 0 ? 3 : 0;
  Client client = connect(patient(cluster.url()));
};

TEST_CASE_METHOD(Move, "a half-moved user is read where each record is, and is changed whole") {
  *client.set(theme, "dark");
  *client.set({journal_uid, "shop", "cart"}, "1");
  auto move = cluster.beginMove(journal_slot, target);
  // Which key a careless script would miss depends on which moves first.
  move.moveKeys({GENERATE(true, false) ? blog_key : "lanyard:v1:{journal}:s"});

  CHECK(*client.get(theme) == "dark");
  CHECK(*client.get({journal_uid, "shop", "cart"}) == "1");
  CHECK(*client.getRecord({journal_uid, "absent"}) == Record());
  CHECK(comesToAnswer(cluster.node(source), "ASK"));

  Promise<Names> services;
  client.asyncServices(journal_uid, services.callback());
  const auto resends = client.stats().resends;
  REQUIRE(eventually([&] { return client.stats().resends > resends + 10; }));
  move.finish();
  CHECK(*services.get() == Names{"blog", "shop"});

  cluster.settle();
  auto back = cluster.beginMove(journal_slot, source);
  back.moveKeys({blog_key});
  Promise<void> written;
  Promise<std::size_t> removed;
  client.asyncSet({journal_uid, "mail", "page"}, "2", written.callback());
  client.asyncRemoveUser(journal_uid, removed.callback());
  CHECK(comesToAnswer(cluster.node(target), "TRYAGAIN"));
  back.finish();
  CHECK(written.get().ok());
  CHECK(*removed.get() == 3);
  CHECK(*client.get(theme) == std::nullopt);
  CHECK(client.stats().failed_calls == 0);
}

TEST_CASE_METHOD(Move, "the journal keeps its order and its readers while its slot moves") {
  const Client watcher = connect(patient(cluster.url()));
  const Stamp first = *client.revoke(Principal::user("alice"));
  auto move = cluster.beginMove(journal_slot, target);
  const Stamp on_source = *client.now();
  move.moveKeys({journal + "clock", journal + "log"});
  const Stamp on_target = *client.now();
  CHECK(first < on_source);
  CHECK(on_source < on_target);

  Promise<Verification> verified;
  Promise<Stamp> revoked;
  client.asyncVerify({.uid = "alice", .issued_at = first}, verified.callback());
  client.asyncRevoke(Principal::user("bob"), revoked.callback());
  CHECK(comesToAnswer(cluster.node(source), "TRYAGAIN"));
  CHECK_FALSE(*watcher.isRevoked("bob", first));
  move.finish();

  CHECK(verified.get()->verdict == Verdict::logged_out);
  const Stamp second = *revoked.get();
  CHECK(on_target < second);
  CHECK(learnsOf(watcher, "bob", second));
  CHECK(*watcher.isRevoked("alice", first));
  CHECK(watcher.stats().feed_rescans == 0);
  CHECK(*connect(cluster.url()).isRevoked("alice", first));
}

TEST_CASE_METHOD(Move, "after MOVED, calls go straight to the new owner") {
  *client.set(theme, "dark");
  cluster.beginMove(journal_slot, target).finish();
  CHECK(*client.compareAndSet(theme, "dark", "light"));
  CHECK(comesToHold(cluster.node(target), "light"));
  CHECK(eventually([&] {
    const auto resends = client.stats().resends;
    return *client.get(theme) == "light" && client.stats().resends == resends;
  }));
}

}  // namespace
}  // namespace lanyard::test
