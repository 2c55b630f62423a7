#include <atomic>
#include <random>

#include "support/catch.hpp"
#include "support/outages.hpp"
#include "support/relay.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using mock::Action;

const Key theme{"alice", "blog", "theme"};
const RecordId blog{"alice", "blog"};

/// Two clients of one server: ours behind a relay, and another with a sound network.
struct Rivals {
  explicit Rivals(StoreKind kind) : store(kind) {
    // Loads the script, so that a fault strikes the write and not a NOSCRIPT.
    *ours.set(theme, "first");
  }

  [[nodiscard]] Options throughRelay() const {
    Options options = watchful(store.url());
    options.nodes = {relay.address()};
    return options;
  }

  Store store;
  Relay relay{Options::fromUrl(store.url())->nodes.front()};
  Client ours = connect(throughRelay());
  Client other = connect(watchful(store.url()));
};

TEST_CASE("a resent write does not undo a later one", "[W1]") {
  const Store store(GENERATE(from_range(relayableStoreKinds())));
  Options options = watchful(store.url());
  const Client other = connect(options);
  Relay relay(options.nodes.front());

  // Without its name the client cannot reconnect, so the resend waits for the other's write.
  const auto reachable = std::make_shared<std::atomic<bool>>(true);
  options.nodes = {{"relay.test", relay.address().port}};
  options.resolver = [reachable](const std::string&) {
    return *reachable ? std::vector<std::string>{"127.0.0.1"} : std::vector<std::string>{};
  };
  const Client ours = connect(options);
  *ours.set(theme, "first");
  *reachable = false;
  relay.dropNextReply("our-value");
  Promise<void> write;
  ours.asyncSet(theme, "our-value", write.callback());
  REQUIRE(eventually([&] { return relay.droppedReplies() == 1; }));
  CHECK(*other.compareAndSet(theme, "our-value", "later"));
  *reachable = true;
  CHECK(told(write.get()) == "ok");
  CHECK(*other.get(theme) == "later");
}

TEST_CASE("a resent write reports what its first copy did", "[W1]") {
  Rivals rivals(GENERATE(from_range(relayableStoreKinds())));
  rivals.relay.dropNextReply("second");
  CHECK(*rivals.ours.compareAndSet(theme, "first", "second"));
  rivals.relay.dropNextReply("theme");
  CHECK(*rivals.ours.remove(theme));
  CHECK(rivals.relay.droppedReplies() == 2);
}

TEST_CASE("a delayed copy of a write does not bring a session back", "[W2]") {
  Rivals rivals(GENERATE(from_range(relayableStoreKinds())));
  rivals.relay.holdNextRequest("delayed");
  *rivals.ours.set(theme, "delayed");
  REQUIRE(rivals.relay.holding());
  CHECK(*rivals.other.removeRecord(blog));
  const auto replies = rivals.relay.deliverHeld();
  REQUIRE_FALSE(replies.empty());
  CHECK_FALSE(replies[0].frame().is(resp::Type::error));
  CHECK(*rivals.other.get(theme) == std::nullopt);
}

TEST_CASE("a copy that arrives after its receipt has expired is refused", "[W2]") {
  mock::Server server;
  const Client client = connect(watchful(server.url()));
  server.inject({.containing = "delayed", .action = Action::hold});
  *client.set(theme, "delayed");
  CHECK(*client.removeRecord(blog));
  server.advanceClock(1h);
  CHECK(contains(server.releaseHeld().at(0), "LATE"));
  CHECK(*client.get(theme) == std::nullopt);
}

TEST_CASE("a record keeps its TTL through expiry and disconnects", "[W5]") {
  Rivals rivals(GENERATE(from_range(relayableStoreKinds())));
  std::mt19937 random(5);
  for (int round = 0; round < 150; ++round) {
    CAPTURE(round);
    const std::chrono::milliseconds ttl(1 + random() % 3);
    if (round % 15 == 5) rivals.relay.dropNextReply("racing");
    if (round % 15 == 10) rivals.relay.cut();
    *rivals.ours.set(theme, "racing", ttl);
    *rivals.ours.replace(theme, "racing");
    *rivals.ours.update(blog, Changes().expectRecord().set("font", "serif"));
    REQUIRE(rivals.other.timeToLive(blog)->value_or(0ms) <= 1s);
  }
  CHECK(rivals.relay.droppedReplies() > 0);
  CHECK(eventually([&] { return rivals.other.getRecord(blog)->empty(); }));
}

void checkUnavailable(const Client& client) {
  Promise<Client::Value> value;
  Promise<Record> record;
  Promise<Ttl> ttl;
  Promise<std::vector<std::string>> services;
  Promise<bool> removed;
  Promise<Verification> verified;
  client.asyncGet(theme, value.callback());
  client.asyncGetRecord(blog, record.callback());
  client.asyncTimeToLive(blog, ttl.callback());
  client.asyncServices("alice", services.callback());
  client.asyncRemove(theme, removed.callback());
  client.asyncVerify({.uid = "alice", .issued_at = Stamp(1)}, verified.callback());
  for (const auto code : {codeOf(value.get()), codeOf(record.get()), codeOf(ttl.get()),
                          codeOf(services.get()), codeOf(removed.get()), codeOf(verified.get())}) {
    CHECK(code == ErrorCode::unavailable);
  }
}

TEST_CASE("a store that is down is unavailable, not empty", "[W6]") {
  stack::StoreServer server(GENERATE(from_range(engines())));
  const Client client = connect(impatient(server.url()));
  *client.set(theme, "dark");
  server.kill();
  checkUnavailable(client);
}

TEST_CASE("a store that is loading is unavailable, not empty", "[W6]") {
  mock::Server server;
  const Client client = connect(impatient(server.url()));
  server.inject({.times = mock::Fault::always, .action = Action::error_reply, .text = "LOADING"});
  checkUnavailable(client);
}

TEST_CASE("replicas answer with what they have, but never with not found", "[W6]") {
  stack::ReplicaSet set(2, GENERATE(from_range(engines())));
  *connect(watchful(set.url())).set(theme, "dark");
  const Client client = connect(impatient(set.url()));
  // The write waited for one replica, and the read needs both.
  for (const std::size_t replica : {1U, 2U}) {
    REQUIRE(eventually([&] { return !set.node(replica).info("db0").empty(); }));
  }
  set.primary().kill();
  CHECK(*client.get(theme) == "dark");
  CHECK(client.stats().replica_reads == 1);
  CHECK(codeOf(client.get({"bob", "blog", "theme"})) == ErrorCode::unavailable);
}

TEST_CASE("an error says whether the write may have been applied") {
  mock::Server server;
  const Client client = connect(impatient(server.url()));
  *client.set(theme, "first");
  mock::Fault fault{.containing = "second", .times = mock::Fault::always};
  Outcome outcome = Outcome::unknown;
  SECTION("every reply is lost") {
    fault.action = GENERATE(Action::drop_reply, Action::swallow_reply);
  }
  SECTION("it is refused") {
    fault.action = Action::error_reply;
    fault.text = GENERATE("OOM no room", "READONLY replica", "NOPERM no");
    outcome = Outcome::not_applied;
  }
  SECTION("it is refused after a reply was lost") {
    server.inject({.containing = "second", .action = Action::drop_reply});
    fault.action = Action::error_reply;
    fault.text = "OOM no room";
  }
  server.inject(fault);
  CHECK(client.set(theme, "second").error().outcome == outcome);
  server.clearFaults();
  CHECK(*connect(server.url()).get(theme) == (outcome == Outcome::unknown ? "second" : "first"));
}

}  // namespace
}  // namespace lanyard::test
