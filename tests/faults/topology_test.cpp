#include <atomic>

#include "support/catch.hpp"
#include "support/load.hpp"
#include "support/outages.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using Hosts = std::vector<std::string>;

const Key theme{"alice", "blog", "theme"};

void checkConflict(const Error& error, const Address& one, const Address& other) {
  CAPTURE(error);
  CHECK(error.code == ErrorCode::conflict);
  CHECK(contains(error.message, one.toString()));
  CHECK(contains(error.message, other.toString()));
}

TEST_CASE("a primary that is demoted with its sockets open is left", "[C6]") {
  stack::ReplicaSet set(2, GENERATE(from_range(engines())));
  const Client client = connect(watchful(set.primary().url()));
  Load load(client);
  REQUIRE(load.advances());
  const Address next = set.node(1).address();
  set.primary().shell().require({"FAILOVER", "TO", next.host, std::to_string(next.port)});
  REQUIRE(eventually([&] { return statsOf(client, next).role == NodeRole::primary; }));
  REQUIRE(load.advances());
  CHECK(load.stop() == "");
}

TEST_CASE("a replica without the scripts is promoted under load", "[C1][C6][C7]") {
  stack::ReplicaSet set(2, GENERATE(from_range(engines())));
  const bool frozen = GENERATE(false, true);
  const Client client = connect(watchful(set.url()));
  Load load(client);
  REQUIRE(load.advances());
  if (frozen) {
    set.primary().freeze();
  } else {
    set.primary().kill();
  }
  set.promote(set.freshestReplica());
  REQUIRE(load.advances());
  CHECK(load.stop() == "");
  CHECK(client.stats().failed_calls == 0);
}

TEST_CASE("a name that moves is looked up again", "[C6]") {
  const stack::StoreServer server(
      {.engine = GENERATE(from_range(engines())), .config = {"bind 127.0.0.1 127.0.0.2"}});
  const auto moved = std::make_shared<std::atomic<bool>>(false);
  Options options = watchful("redis://store.test:" + std::to_string(server.address().port));
  options.resolver = [moved](const std::string&) {
    return Hosts{*moved ? "127.0.0.1" : "127.0.0.2"};
  };
  const Client client = connect(options);
  Load load(client);
  REQUIRE(load.advances());
  *moved = true;
  server.shell().require({"CONFIG", "SET", "bind", "127.0.0.1"});
  CHECK(server.shell().require({"CLIENT", "KILL", "TYPE", "normal"}).integer() > 0);
  REQUIRE(load.advances());
  CHECK(load.stop() == "");
}

TEST_CASE("when every address changes, the seed names lead to the new ones", "[C6]") {
  const auto engine = GENERATE(from_range(engines()));
  stack::ReplicaSet before(1, engine);
  stack::ReplicaSet after(1, engine);
  *connect(watchful(after.url())).set(theme, "moved");

  // The new seed is a replica, so the new primary has to be discovered through it.
  const auto moved = std::make_shared<std::atomic<bool>>(false);
  Options options = watchful("redis://old.test:" + std::to_string(before.primary().address().port) +
                             ",new.test:" + std::to_string(after.node(1).address().port));
  options.resolver = [moved](const std::string& host) {
    const bool known = host == "127.0.0.1" || host == (*moved ? "new.test" : "old.test");
    return known ? Hosts{"127.0.0.1"} : Hosts{};
  };
  const Client client = connect(options);
  *client.set(theme, "dark");
  before.node(0).kill();
  before.node(1).kill();
  *moved = true;
  CHECK(*client.compareAndSet(theme, "moved", "light"));
  CHECK(statsOf(client, after.primary().address()).role == NodeRole::primary);
}

TEST_CASE("two primaries are refused at connect") {
  const auto engine = GENERATE(from_range(engines()));
  const stack::StoreServer one(engine);
  const stack::StoreServer other(engine);
  checkConflict(Client::connect(one.url() + "," + other.address().toString()).error(),
                one.address(), other.address());
}

TEST_CASE("a second primary stops writes until it is gone") {
  stack::ReplicaSet set(1, GENERATE(from_range(engines())));
  *connect(watchful(set.url())).set(theme, "dark");
  const Client client = connect(impatient(set.url()));
  set.node(1).follow(std::nullopt);
  REQUIRE(
      eventually([&] { return statsOf(client, set.node(1).address()).role == NodeRole::primary; }));
  const Error error = client.set(theme, "light").error();
  checkConflict(error, set.node(0).address(), set.node(1).address());
  CHECK(error.outcome == Outcome::not_applied);

  set.rejoin(1);
  REQUIRE(eventually([&] { return client.get(theme).ok(); }));
  CHECK(*client.get(theme) == "dark");
  CHECK(eventually([&] { return client.set(theme, "light").ok(); }));
}

TEST_CASE("a dropped connection does not hand a conflict to the old primary") {
  stack::ReplicaSet set(2, GENERATE(from_range(engines())));
  const Client client = connect(set.url() + "?feed=false&timeout=2s");
  *client.set(theme, "dark");
  set.settle();
  set.node(1).follow(std::nullopt);
  set.node(1).shell().require({"FLUSHALL"});
  REQUIRE(
      eventually([&] { return statsOf(client, set.node(1).address()).role == NodeRole::primary; }));

  Promise<Client::Value> read;
  Promise<void> written;
  client.asyncGet(theme, read.callback());
  client.asyncSet(theme, "light", written.callback());
  set.node(1).shell().require({"CLIENT", "KILL", "TYPE", "normal"});
  CHECK(codeOf(read.get()) == ErrorCode::conflict);
  CHECK(codeOf(written.get()) == ErrorCode::conflict);
}

TEST_CASE("replicas answer for a frozen primary that has two names, beside a retired node") {
  stack::ReplicaSet set(2, GENERATE(from_range(engines())));
  const stack::Port retired;
  Options options = *Options::fromUrl("redis://" + retired.address().toString() + "?feed=false");
  for (const Address& node : set.addresses()) options.nodes.push_back({"store", node.port});
  options.resolver = [](const std::string&) { return Hosts{"127.0.0.1"}; };
  const Client client = connect(options);
  *client.set(theme, "dark");
  set.settle();
  set.primary().freeze();
  CHECK(*client.get(theme) == "dark");
  CHECK(client.stats().replica_reads == 1);
}

TEST_CASE("two names of one server are no conflict") {
  const stack::StoreServer server(GENERATE(from_range(engines())));
  Options options = watchful(server.url() + ",localhost:" + std::to_string(server.address().port));
  options.resolver = [](const std::string&) { return Hosts{"127.0.0.1"}; };
  const Client client = connect(options);
  *client.set(theme, "dark");
  CHECK(*client.get(theme) == "dark");
}

TEST_CASE("a front of another store is never admitted") {
  mock::Server ours({.nodes = 2});
  mock::Server foreign;
  Options options = watchful(ours.url());
  // A copy has the same store id, and is still another store.
  if (GENERATE(false, true)) {
    connect(options).close();
    foreign.restore(ours.snapshot());
  }
  foreign.kill(0);
  options.nodes.push_back(foreign.address(0));
  const Client client = connect(options);
  Load load(client, 16);
  foreign.revive(0);
  REQUIRE(eventually(
      [&] { return contains(statsOf(client, foreign.address(0)).last_failure, "same store"); }));
  REQUIRE(load.advances(200));
  CHECK(load.stop() == "");
  CHECK(statsOf(client, foreign.address(0)).requests == 0);
}

/// The foreign front comes up just as our only one goes down.
void checkStandIn(bool copy_of_ours) {
  mock::Server ours;
  mock::Server foreign;
  foreign.kill(0);
  const Client client =
      connect(impatient(ours.url() + "," + foreign.address(0).toString() + "?topology=fronts"));
  if (copy_of_ours) foreign.restore(ours.snapshot());
  *client.set(theme, "dark");
  if (copy_of_ours) {
    foreign.revive(0);
    REQUIRE(eventually(
        [&] { return contains(statsOf(client, foreign.address(0)).last_failure, "same store"); }));
  }
  ours.kill(0);
  foreign.revive(0);
  CHECK_FALSE(client.get(theme).ok());
  CHECK(statsOf(client, foreign.address(0)).requests == 0);
}

TEST_CASE("a front of another store does not stand in for ours", "[W6]") {
  checkStandIn(false);
}

TEST_CASE("a copy that failed the challenge does not stand in for our store", "[W6]") {
  checkStandIn(true);
}

TEST_CASE("fronts join and drain under load") {
  mock::Server server({.nodes = 2, .log_requests = false});
  Observed observed;
  const Client client = connect(observed.observing(watchful(server.options())));
  Load load(client, 16);
  for (std::size_t leaver = 0; leaver < 4; ++leaver) {
    REQUIRE(becomes(client, server.address(server.addNode()), NodeState::healthy));
    REQUIRE(load.advances());
    server.unlist(leaver);
    REQUIRE(eventually([&] { return server.connections(leaver) == 0; }));
    CHECK(eventually([&] {
      return observed.saw(server.address(leaver), {NodeState::healthy, NodeState::removed});
    }));
  }
  REQUIRE(load.advances());
  CHECK(load.stop() == "");
}

void checkFeedHears(const Client& revoker, const Client& listener, const std::string& uid) {
  const Stamp issued = *revoker.now();
  *revoker.revoke(Principal::user(uid));
  CHECK(eventually([&] { return *listener.isRevoked(uid, issued); }));
  CHECK_FALSE(*listener.isRevoked("bystander", issued));
}

TEST_CASE("the feed survives the death of each front") {
  mock::Server server({.nodes = 3});
  Options options = watchful(server.url());
  const Client revoker = connect(options);
  options.feed = true;
  const Client listener = connect(options);
  for (std::size_t node = 0; node < 6; ++node) {
    server.kill(node % 3);
    checkFeedHears(revoker, listener, "user" + std::to_string(node));
    server.revive(node % 3);
  }
  CHECK(listener.stats().feed_rescans == 0);
}

TEST_CASE("the feed survives a failover") {
  stack::ReplicaSet set(2, GENERATE(from_range(engines())));
  Options options = watchful(set.url());
  const Client revoker = connect(options);
  options.feed = true;
  const Client listener = connect(options);
  checkFeedHears(revoker, listener, "alice");
  set.primary().kill();
  set.promote(set.freshestReplica());
  checkFeedHears(revoker, listener, "bob");
}

}  // namespace
}  // namespace lanyard::test
