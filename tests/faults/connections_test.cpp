#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

#include "base/clock.hpp"
#include "support/catch.hpp"
#include "support/certificates.hpp"
#include "support/descriptors.hpp"
#include "support/load.hpp"
#include "support/outages.hpp"
#include "support/relay.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using mock::Action;

const Key theme{"alice", "blog", "theme"};

std::size_t requestsWith(const mock::Server& server, std::string_view part) {
  return static_cast<std::size_t>(std::ranges::count_if(server.requests(), [&](const auto& sent) {
    return std::ranges::any_of(sent.words, [&](const auto& word) { return contains(word, part); });
  }));
}

/// Users whose calls go to the node while it is healthy, or with `served` false to other nodes.
std::vector<std::string> usersOf(mock::Server& server, const Client& client, std::size_t node,
                                 bool served) {
  server.clearRequests();
  for (int user = 0; user < 60; ++user) {
    const std::string uid = "user" + std::to_string(user);
    *client.get({uid, "blog", uid});
  }
  std::vector<std::string> users;
  for (const mock::Request& request : server.requests()) {
    if (request.words[0] == "HGET" && (request.node == node) == served) {
      users.push_back(request.words.back());
    }
  }
  REQUIRE_FALSE(users.empty());
  return users;
}

TEST_CASE("traffic moves off a frozen front", "[C1]") {
  mock::Server server({.nodes = 3, .log_requests = false});
  const Client client = connect(watchful(server.url()));
  Load load(client, 16);
  REQUIRE(load.advances());
  server.freeze(0);
  REQUIRE(becomes(client, server.address(0), NodeState::unhealthy));
  CHECK(statsOf(client, server.address(0)).failures >= 3);
  REQUIRE(load.advances());
  server.revive(0);
  REQUIRE(becomes(client, server.address(0), NodeState::healthy));
  REQUIRE(load.advances());
  CHECK(load.stop() == "");
}

TEST_CASE("deadlines hold while the only server is frozen", "[C1]") {
  stack::StoreServer server(GENERATE(from_range(engines())));
  const Client client = connect(impatient(server.url()));
  *client.set(theme, "dark");
  server.freeze();
  const Instant start = Clock::now();
  const auto read = client.get(theme);
  CHECK((codeOf(read) == ErrorCode::unavailable || codeOf(read) == ErrorCode::timeout));
  CHECK(Clock::now() - start >= 700ms);
  CHECK(Clock::now() - start < 3s);
  server.thaw();
  REQUIRE(settles(client, 1));
  CHECK(statsOf(client, server.address()).failures > 0);
  CHECK(*client.get(theme) == "dark");
}

TEST_CASE("a late reply goes to nobody", "[C2]") {
  mock::Server server;
  Options options = impatient(server.url());
  options.stall_timeout = 30s;
  const Client client = connect(options);
  *client.set(theme, "alice's");
  *client.set({"bob", "blog", "font"}, "bob's");
  server.inject(
      {.command = "HGET", .containing = "theme", .action = Action::delay_reply, .delay = 900ms});
  CHECK(codeOf(client.get(theme)) == ErrorCode::timeout);
  for (int read = 0; read < 5; ++read) CHECK(*client.get({"bob", "blog", "font"}) == "bob's");
  // The late reply came on the connection that these reads used.
  CHECK(statsOf(client, server.address(0)).failures == 0);
}

TEST_CASE("late replies of a real server go to nobody", "[C2]") {
  const stack::StoreServer server(GENERATE(from_range(engines())));
  Relay relay(server.address());
  Options options = impatient(relay.url());
  options.stall_timeout = 30s;
  const Client client = connect(options);
  *client.set(theme, "alice's");
  *client.set({"bob", "blog", "font"}, "bob's");
  *client.get(theme);
  relay.freeze();
  CHECK(codeOf(client.get(theme)) == ErrorCode::timeout);
  Promise<Client::Value> next;
  client.asyncGet({"bob", "blog", "font"}, next.callback());
  relay.thaw();
  CHECK(*next.get() == "bob's");
}

TEST_CASE("restarts in mid-pipeline leave nothing behind", "[C3]") {
  stack::StoreServer server(
      {.engine = GENERATE(from_range(engines())), .config = {"appendfsync always"}});
  const Client client = connect(watchful(server.url()));
  const auto restart_under_load = [&](int restarts) {
    Load load(client, 8);
    for (int restart = 0; restart < restarts; ++restart) {
      REQUIRE(load.advances(10));
      server.restart();
    }
    REQUIRE(load.advances());
    REQUIRE(load.stop() == "");
  };
  restart_under_load(1);
  const auto descriptors = openDescriptors();
  const auto connections = client.stats().connections;
  const auto memory = residentBytes();
  restart_under_load(8);
  CHECK(eventually([&] { return openDescriptors() <= descriptors; }));
  CHECK(client.stats().connections <= connections);
  CHECK(client.stats().pending_calls == 0);
  CHECK(residentBytes() < memory + (std::size_t{64} << 20U));
}

TEST_CASE("a dead front under 200 threads causes no storm of refreshes", "[C4]") {
  mock::Server server({.nodes = 3, .log_requests = false});
  const Client client = connect(watchful(server.url()));
  Load load(client, 200);
  REQUIRE(load.advances(400));
  const auto before = client.stats().topology_refreshes;
  const Instant start = Clock::now();
  server.kill(0);
  REQUIRE(becomes(client, server.address(0), NodeState::unhealthy));
  REQUIRE(load.advances(600));
  const auto refreshes = client.stats().topology_refreshes - before;
  CHECK(refreshes <= static_cast<std::uint64_t>((Clock::now() - start) / 20ms) + 2);
  CHECK(load.stop() == "");
}

TEST_CASE("a frozen front does not hold up the calls of the others", "[C4]") {
  mock::Server server({.nodes = 3});
  Options options = watchful(server.url());
  options.stall_timeout = 60s;
  const Client client = connect(options);
  REQUIRE(settles(client, 3));
  const auto stuck = usersOf(server, client, 0, true);
  const auto others = usersOf(server, client, 0, false);
  server.freeze(0);
  Promise<void> waiting;
  client.asyncSet({stuck[0], "blog", "theme"}, "dark", waiting.callback());
  for (const std::string& uid : others) CHECK(client.set({uid, "blog", "theme"}, "dark").ok());
  CHECK(client.stats().pending_calls == 1);
  server.revive(0);
  CHECK(waiting.get().ok());
}

TEST_CASE("an outage fills a bounded queue, whose expired writes are never sent", "[C5]") {
  mock::Server server;
  Options options = impatient(server.url());
  const bool by_bytes = GENERATE(false, true);
  if (by_bytes) {
    options.max_pending_bytes = std::size_t{1} << 20U;
  } else {
    options.max_pending = 16;
  }
  const Client client = connect(options);
  server.kill(0);
  REQUIRE(eventually([&] { return statsOf(client, server.address(0)).failures > 0; }));

  const std::string value = "expired" + std::string(std::size_t{64} << 10U, '.');
  std::vector<Promise<void>> writes(100);
  for (auto& write : writes) client.asyncSet(theme, value, write.callback());
  CHECK(client.stats().pending_calls <= 16);
  std::size_t refused = 0;
  for (auto& write : writes) {
    const Error error = write.get().error();
    CHECK(error.outcome == Outcome::not_applied);
    CHECK((error.code == ErrorCode::overloaded || error.code == ErrorCode::unavailable));
    if (error.code == ErrorCode::overloaded) ++refused;
  }
  CHECK(refused >= 50);
  CHECK(refused < writes.size());

  server.revive(0);
  REQUIRE(settles(client, 1));
  CHECK(*client.get(theme) == std::nullopt);
  *client.set(theme, "fresh");
  CHECK(requestsWith(server, "fresh") > 0);
  CHECK(requestsWith(server, "expired") == 0);
}

/// Each write expects the one before it, so one out of order or applied twice is false.
void checkChain(const Client& client, const std::function<void(std::size_t)>& disturb) {
  std::vector<Promise<bool>> writes(300);
  Client::Value last;
  for (std::size_t index = 0; index < writes.size(); ++index) {
    disturb(index);
    const std::string next = "link-" + std::to_string(index) + ".";
    client.asyncCompareAndSet(theme, last, next, writes[index].callback());
    last = next;
  }
  CHECK(std::ranges::count_if(writes, [](auto& write) { return !*write.get(); }) == 0);
  CHECK(*client.get(theme) == last);
  CHECK(client.stats().resends > 0);
}

TEST_CASE("pipelined writes keep their order through flushes and lost replies", "[C7]") {
  mock::Server server({.nodes = GENERATE(1U, 3U)});
  server.inject({.containing = "link-40.", .action = Action::drop_reply});
  server.inject({.containing = "link-90.", .action = Action::cut_reply});
  server.inject({.containing = "link-140.", .action = Action::error_reply, .text = "TRYAGAIN no"});
  server.inject({.containing = "link-190.", .action = Action::swallow_reply});
  server.inject({.containing = "link-240.", .action = Action::error_reply, .text = "LOADING now"});
  checkChain(connect(watchful(server.url())), [&](std::size_t index) {
    if (index % 25 == 0) server.flushScripts();
  });
  CHECK(server.pendingFaults() == 0);
}

TEST_CASE("pipelined writes keep their order on a real server", "[C7]") {
  const stack::StoreServer server(GENERATE(from_range(engines())));
  Relay relay(server.address());
  relay.dropNextReply("link-100.");
  checkChain(connect(watchful(relay.url())), [&](std::size_t index) {
    if (index % 25 == 0) server.shell().require({"SCRIPT", "FLUSH"});
    if (index == 200) relay.cut();
  });
}

TEST_CASE("a peer that closes in mid-write raises no SIGPIPE", "[C8]") {
  const bool tls = GENERATE(false, true);
  Authority authority;
  stack::StoreServer server(
      {.engine = GENERATE(from_range(engines())), .tls = authority.serverSettings({"127.0.0.1"})});
  Options options = impatient(tls ? server.tlsUrl() : server.url());
  options.timeout = 1s;
  options.stall_timeout = 30s;
  if (tls) options.tls_ca_file = authority.caFile();
  const auto previous = std::signal(SIGPIPE, SIG_DFL);
  const Client client = connect(options);
  *client.set(theme, "dark");

  // More than the kernel buffers, so the write is still going out when the peer dies.
  const std::string value(limits::value_bytes, 'x');
  server.freeze();
  const auto sent = statsOf(client, client.stats().nodes.at(0).address).requests;
  Promise<void> write;
  client.asyncSet(theme, value, write.callback());
  REQUIRE(eventually([&] { return client.stats().nodes.at(0).requests > sent; }));
  server.kill();
  CHECK_FALSE(write.get().ok());
  CHECK_FALSE(client.set(theme, value).ok());
  CHECK(std::signal(SIGPIPE, previous) == SIG_DFL);
}

TEST_CASE("three failures make a node unhealthy, and it gets only probes until it answers") {
  mock::Server server({.nodes = 2});
  Observed observed;
  const Client client = connect(observed.observing(watchful(server.url())));
  REQUIRE(settles(client, 2));
  const Address node = server.address(0);
  const auto users = usersOf(server, client, 0, true);

  server.inject({.node = 0, .times = mock::Fault::always, .action = Action::drop_reply});
  *client.get({users[0], "blog", "theme"});
  REQUIRE(becomes(client, node, NodeState::unhealthy));
  const NodeStats unhealthy = statsOf(client, node);
  CHECK(unhealthy.failures >= 3);
  for (const std::string& uid : users) *client.set({uid, "blog", "theme"}, "dark");
  REQUIRE(eventually([&] { return statsOf(client, node).failures > unhealthy.failures; }));
  CHECK(statsOf(client, node).requests == unhealthy.requests);

  server.clearFaults();
  REQUIRE(eventually([&] {
    return *client.get({users[0], "blog", "theme"}) == "dark" &&
           statsOf(client, node).requests > unhealthy.requests;
  }));
  CHECK(eventually([&] {
    return observed.saw(node, {NodeState::healthy, NodeState::unhealthy, NodeState::healthy});
  }));
}

}  // namespace
}  // namespace lanyard::test
