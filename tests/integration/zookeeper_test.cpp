#include "membership/zookeeper.hpp"

#include "support/catch.hpp"

#if LANYARD_WITH_ZOOKEEPER

#include <atomic>
#include <future>
#include <thread>

#include "integration/zookeeper_fixture.hpp"
#include "lanyard/client.hpp"
#include "lanyard/mock.hpp"
#include "support/clients.hpp"
#include "support/descriptors.hpp"
#include "support/relay.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A ZooKeeper that the code under test reaches through a relay, by a name that may not resolve.
struct RelayedZooKeeper {
  RelayedZooKeeper() {
    options.zookeeper = "zk.test:" + std::to_string(relay.address().port) + "/apps/store";
    options.zookeeper_session = 2s;
    options.resolver = [works = dns_works](const std::string& host) {
      return *works && host == "zk.test" ? std::vector<std::string>{"127.0.0.1"}
                                         : std::vector<std::string>();
    };
  }

  /// Silences the link until ZooKeeper has expired every session that uses it.
  void expireSessions() {
    relay.freeze();
    REQUIRE(eventually([&] { return !contains(server.ask("cons"), "sid="); }));
  }

  [[nodiscard]] std::unique_ptr<Registration> list(const Address& node) const {
    auto registration = *zooKeeperRegistration(options, node);
    registration->setListed(true);
    return registration;
  }

  /// Adds an entry that is named by the address.
  void add(const std::string& address) const { Tree(server).put("/apps/store/" + address); }

  stack::ZooKeeperServer server;
  Relay relay{server.address()};
  std::shared_ptr<std::atomic<bool>> dns_works = std::make_shared<std::atomic<bool>>(true);
  Options options;
};

TEST_CASE_METHOD(RelayedZooKeeper, "a watch follows a path from before it exists", "[C11]") {
  Observer observer(options);
  observer.expect("");

  const Tree tree(server);
  tree.put("/apps/store/a:1");
  tree.put("/apps/store/broken", "{");
  tree.put("/apps/store/b",
           R"({"address":"b","port":2,"payload":")" + std::string(99'000, 'x') + "\"}");
  observer.expect("a:1,b:2");
  tree.put("/apps/store/b", R"({"address":"b","port":3})");
  observer.expect("a:1,b:3");
  tree.put("/apps/store/b", R"({"address":"b","port":3,"enabled":false})");
  observer.expect("a:1");
  CHECK(observer.logged("/apps/store/broken") == 1);

  for (const char* path : {"/a:1", "/b", "/broken", ""})
    tree.remove(std::string("/apps/store") + path);
  observer.expect("");
  tree.put("/apps/store/c:4");
  observer.expect("c:4");
}

TEST_CASE_METHOD(RelayedZooKeeper, "a watch outlives expiry while DNS fails", "[C10]") {
  add("a:1");
  Observer observer(options);
  observer.expect("a:1");

  *dns_works = false;
  expireSessions();
  relay.thaw();
  observer.expect("unavailable: ZooKeeper " + options.zookeeper + ": no server's name resolves");
  *dns_works = true;
  observer.expect("a:1");
  add("b:2");
  observer.expect("a:1,b:2");
}

TEST_CASE_METHOD(RelayedZooKeeper, "a watch outlives outages and a wiped server") {
  const std::string down = "unavailable: ZooKeeper " + options.zookeeper + ": no server answers";
  add("a:1");
  server.kill();
  Observer observer(options);
  observer.expect(down);
  server.restart();
  observer.expect("a:1");

  // The watch has now seen later transactions than the empty server will have.
  for (int round = 0; round < 20; ++round) add("a:1");
  add("b:2");
  observer.expect("a:1,b:2");
  server.kill();
  observer.expect(down);
  REQUIRE(std::filesystem::remove_all(server.folder().file("data")) > 0);
  server.restart();
  add("c:3");
  observer.expect("c:3");
}

TEST_CASE_METHOD(RelayedZooKeeper, "credentials guard the list") {
  const Options anonymous = options;
  options.zookeeper_auth = "ops:secret";
  const auto registration = list({"a", 1});
  Observer(anonymous).expect("a:1");
  CHECK_THROWS(add("intruder:1"));

  Tree(server, options.zookeeper_auth).hide("/apps/store");
  Observer(anonymous).expect("authentication: ZooKeeper " + options.zookeeper +
                             ": access is denied; check zookeeper_auth");
  Observer(options).expect("a:1");
}

TEST_CASE_METHOD(RelayedZooKeeper, "a watch ends at once and leaves nothing behind") {
  add("a:1");
  options.zookeeper_session = 30s;
  Options direct = *Options::fromUrl(server.url("/apps/store"));
  const std::pair before(openDescriptors(), runningThreads());
  for (int round = 0; round < 5; ++round) Observer(direct).expect("a:1");
  CHECK(eventually(
      [&] { return openDescriptors() <= before.first && runningThreads() <= before.second; }));

  std::promise<void> release;
  direct.zookeeper = "slow.test/apps/store";
  direct.resolver = [released = release.get_future().share()](const std::string&) {
    released.wait();
    return std::vector<std::string>();
  };
  auto resolving = std::make_unique<Observer>(direct);
  auto silenced = std::make_unique<Observer>(options);
  silenced->expect("a:1");
  relay.freeze();
  const auto start = Clock::now();
  resolving.reset();
  silenced.reset();
  CHECK(Clock::now() - start < 1200ms);  // The C client alone takes 1.5 s to close.
  release.set_value();
}

TEST_CASE_METHOD(RelayedZooKeeper, "a registration keeps exactly one entry while told to") {
  const auto entries = [&] { return Tree(server).children("/apps/store"); };
  const Options direct = *Options::fromUrl(server.url("/apps/store"));
  options.zookeeper_session = 10s;
  relay.dropNextReply("DYNAMIC");
  add("kept:1");
  auto registration = list({"a", 1});
  Observer observer(direct);
  observer.expect("a:1,kept:1");
  REQUIRE(eventually([&] { return relay.droppedReplies() == 1; }));

  registration->setListed(false);
  observer.expect("kept:1");
  registration->setListed(true);
  observer.expect("a:1,kept:1");
  REQUIRE(entries().size() == 2);

  Tree(server).remove("/apps/store/" + entries().front());
  REQUIRE(eventually([&] { return entries().size() == 2; }));
  registration.reset();
  CHECK(entries() == std::vector<std::string>{"kept:1"});
}

TEST_CASE_METHOD(RelayedZooKeeper, "a registration outlives expiry and its predecessor") {
  const auto entries = [&] { return Tree(server).children("/apps/store"); };
  auto predecessor = list({"a", 1});
  REQUIRE(eventually([&] { return entries().size() == 1; }));
  const auto expired = entries();
  expireSessions();
  relay.thaw();
  REQUIRE(eventually([&] { return entries().size() == 1 && entries() != expired; }));

  options = *Options::fromUrl(server.url("/apps/store"));
  Observer observer(options);
  observer.expect("a:1");
  const auto successor = list({"a", 1});
  REQUIRE(eventually([&] { return entries().size() == 2; }));
  relay.freeze();
  REQUIRE(eventually([&] { return entries().size() == 1; }));
  add("b:2");
  observer.expect("a:1,b:2");
  CHECK_FALSE(observer.saw(""));
  relay.thaw();
}

/// Writes and reads back on a thread of its own, and counts the calls that go wrong.
class Load {
 public:
  explicit Load(const Client& client)
      : thread_([this, &client](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
            const std::string value = std::to_string(++rounds_);
            const bool written = client.set({value, "load", "key"}, value).ok();
            const auto read = client.get({value, "load", "key"});
            if (!written || !read.ok() || *read != value) ++failures_;
            std::this_thread::sleep_for(1ms);
          }
        }) {}

  /// Lets some more calls through, and requires that none so far has failed.
  void requireUnharmed() const {
    const int target = rounds_ + 50;
    REQUIRE(eventually([&] { return rounds_ >= target || failures_ > 0; }));
    REQUIRE(failures_ == 0);
  }

 private:
  std::atomic<int> rounds_ = 0;
  std::atomic<int> failures_ = 0;
  std::jthread thread_;
};

std::optional<NodeStats> findNode(const Client& client, const Address& address) {
  for (const auto& node : client.stats().nodes) {
    if (node.address == address && node.state != NodeState::removed) return node;
  }
  return std::nullopt;
}

bool serves(const Client& client, const Address& address) {
  const auto node = findNode(client, address);
  return node && node->state == NodeState::healthy && node->requests > 0;
}

TEST_CASE_METHOD(RelayedZooKeeper, "nodes come and go under load with no failed call", "[C11]") {
  mock::Server store({.nodes = 3});
  options.zookeeper_session = 20s;
  auto first = list(store.address(0));
  Observer observer(options);
  observer.expect(store.address(0).toString());
  const Client client = connect(server.url("/apps/store") + "?topology=fronts");
  const Load load(client);

  auto second = list(store.address(1));
  REQUIRE(eventually([&] { return serves(client, store.address(1)); }));
  first.reset();
  REQUIRE(eventually([&] { return !findNode(client, store.address(0)); }));
  store.kill(0);
  load.requireUnharmed();

  second.reset();
  observer.expect("");
  load.requireUnharmed();
  server.kill();
  load.requireUnharmed();
  server.restart();
  add(store.address(2).toString());
  REQUIRE(eventually([&] { return serves(client, store.address(2)); }));
  load.requireUnharmed();
}

TEST_CASE_METHOD(RelayedZooKeeper, "a client sees a node added after expiry without DNS", "[C10]") {
  const mock::Server store({.nodes = 2});
  add(store.address(0).toString());
  const auto failed_lookups = std::make_shared<std::atomic<int>>(0);
  options.resolver = [failed_lookups, resolve = options.resolver](const std::string& host) {
    auto found = resolve(host);
    if (found.empty()) ++*failed_lookups;
    return found;
  };
  options.topology = Topology::fronts;
  const Client client = connect(options);
  const Load load(client);

  *dns_works = false;
  expireSessions();
  relay.thaw();
  REQUIRE(eventually([&] { return *failed_lookups >= 2; }));
  *dns_works = true;
  add(store.address(1).toString());
  REQUIRE(eventually([&] { return serves(client, store.address(1)); }));
  load.requireUnharmed();
}

TEST_CASE("connecting names a ZooKeeper that does not answer") {
  const stack::Port closed;
  const auto client = Client::connect("zk://" + closed.address().toString() + "/a?timeout=1s");
  CHECK(client.error().code == ErrorCode::unavailable);
  CHECK(contains(client.error().message, closed.address().toString()));
}

}  // namespace
}  // namespace lanyard::test

#else

TEST_CASE("a build without ZooKeeper says so") {
  const auto membership = lanyard::zooKeeperMembership(*lanyard::Options::fromUrl("zk://z/a"));
  CHECK(membership.error().code == lanyard::ErrorCode::invalid_option);
  CHECK(lanyard::test::contains(membership.error().message, "LANYARD_WITH_ZOOKEEPER"));
}

#endif
