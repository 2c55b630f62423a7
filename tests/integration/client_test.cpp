#include <algorithm>
#include <atomic>
#include <ctime>
#include <set>
#include <thread>

#include "support/catch.hpp"
#include "support/descriptors.hpp"
#include "support/load.hpp"
#include "support/outages.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;

const Key theme{"alice", "blog", "theme"};

TEST_CASE("close completes each call in flight exactly once") {
  mock::Server server;
  Client client = connect(server.url());
  const bool frozen = GENERATE(false, true);
  if (frozen) server.freeze(0);
  std::vector<int> completions(200);
  std::set<std::optional<ErrorCode>> codes;
  for (int& count : completions) {
    client.asyncSet(theme, "dark", [&](const Result<void>& result) {
      ++count;
      codes.insert(codeOf(result));
    });
  }
  client.close();
  CHECK(std::ranges::count(completions, 1) == 200);
  codes.erase(ErrorCode::closed);
  CHECK(codes == (frozen ? decltype(codes){} : decltype(codes){std::nullopt}));
}

TEST_CASE("close may race with callers") {
  const mock::Server server({.log_requests = false});
  for (int round = 0; round < 10; ++round) {
    Client client = connect(server.url());
    std::atomic<int> started = 0;
    std::atomic<int> completed = 0;
    const auto call_until_closed = [&] {
      do {
        ++started;
        client.asyncGet(theme, [&](const Result<Client::Value>&) { ++completed; });
      } while (client.get(theme).ok());
    };
    {
      const std::jthread one(call_until_closed);
      const std::jthread other(call_until_closed);
      CHECK(eventually([&] { return completed > 20; }));
      const std::jthread closer([&] { client.close(); });
      client.close();
    }
    CHECK(completed == started);
  }
}

TEST_CASE("calls after close fail") {
  const mock::Server server;
  Client client = connect(server.url());
  const Stamp issued = *client.now();
  client.close();
  client.close();
  CHECK(codeOf(client.get(theme)) == ErrorCode::closed);
  CHECK(codeOf(client.revoke(Principal::user("alice"))) == ErrorCode::closed);
  CHECK_FALSE(client.isRevoked("alice", issued).ok());
  Promise<void> write;
  client.asyncSet(theme, "dark", write.callback());
  CHECK(codeOf(write.get()) == ErrorCode::closed);
  CHECK(client.stats().connections == 0);
}

TEST_CASE("a callback may block on its client, throw, or close it") {
  const mock::Server server;
  Observed observed;
  Client client = connect(observed.observing(*Options::fromUrl(server.url())));
  client.asyncSet(theme, "dark", [](const Result<void>&) { throw std::runtime_error("oops"); });
  Promise<Client::Value> read;
  client.asyncSet(theme, "light", [&, done = read.callback()](const Result<void>&) mutable {
    auto value = client.get(theme);
    client.close();
    done(std::move(value));
  });
  CHECK(*read.get() == "light");
  CHECK(contains(observed.log(), "callback"));
  CHECK(codeOf(client.get(theme)) == ErrorCode::closed);
}

TEST_CASE("a callback may destroy its client") {
  const mock::Server server;
  const auto threads = runningThreads();
  auto client = std::make_unique<Client>(connect(server.url()));
  std::promise<void> submitted;
  client->asyncGet(theme, [&, go = submitted.get_future()](const Result<Client::Value>&) {
    go.wait();
    client.reset();
  });
  Promise<void> later;
  client->asyncSet(theme, "dark", later.callback());
  submitted.set_value();
  CHECK(told(later.get()) == "ok");
  CHECK(eventually([&] { return server.connections(0) == 0 && runningThreads() <= threads; }));
}

TEST_CASE("a client moves with its calls, and closes the one that it replaces") {
  mock::Server server;
  const mock::Server other;
  Client first = connect(server.url());
  Client second = connect(other.url());
  server.freeze(0);
  Promise<void> write;
  first.asyncSet(theme, "dark", write.callback());
  second = std::move(first);
  const Client third(std::move(second));
  server.revive(0);
  *write.get();
  CHECK(*third.get(theme) == "dark");
  CHECK(eventually([&] { return other.connections(0) == 0; }));
}

TEST_CASE("among blocking callers, callbacks run on one thread that is no caller's") {
  const mock::Server server({.nodes = 3, .log_requests = false});
  Client client = connect(server.url());
  Load load(client);
  std::set<std::thread::id> threads;
  int succeeded = 0;
  for (int round = 0; round < 300; ++round) {
    const auto note = [&](const Result<void>& result) {
      threads.insert(std::this_thread::get_id());
      if (result.ok()) ++succeeded;
    };
    client.asyncSet(theme, "dark", note);
    client.asyncSet({"", "blog", "theme"}, "refused", note);
    *client.set(theme, "light");
  }
  CHECK(load.stop() == "");
  client.close();
  CHECK(succeeded == 300);
  CHECK(threads.size() == 1);
  CHECK_FALSE(threads.contains(std::this_thread::get_id()));
}

TEST_CASE("an idle client uses next to no CPU") {
  const stack::StoreServer server;
  const Client client = connect(server.url());
  *client.set(theme, "dark");
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(1s);
  CHECK(std::clock() - before < CLOCKS_PER_SEC / 20);
}

TEST_CASE("stats and events tell what happened") {
  mock::Server server;
  const Address node = server.address(0);
  Observed observed;
  const Client client = connect(observed.observing(*Options::fromUrl(server.url())));
  server.inject({.command = "HGET", .action = mock::Action::drop_reply});
  *client.get(theme);
  CHECK_FALSE(client.get({"", "blog", "theme"}).ok());
  const Stats stats = client.stats();
  CHECK(stats.calls == 2);
  CHECK(stats.failed_calls == 1);
  CHECK(stats.resends == 1);
  CHECK(stats.pending_calls == 0);
  CHECK(stats.connections > 0);
  CHECK(stats.feed_age.has_value());
  CHECK(stats.nodes.at(0).role == NodeRole::primary);
  CHECK(stats.nodes.at(0).requests == 2);
  CHECK(stats.nodes.at(0).failures == 1);

  server.kill(0);
  CHECK(eventually([&] { return observed.saw(node, {NodeState::healthy, NodeState::unhealthy}); }));
  CHECK(contains(observed.log(), "warning: node is unhealthy: " + node.toString()));
}

TEST_CASE("no thread or descriptor outlives a client, or a failed connect") {
  const stack::StoreServer server;
  const mock::Server locked({.password = "secret"});
  const auto use = [&] {
    *connect(server.url()).set(theme, "dark");
    CHECK_FALSE(Client::connect("redis://" + locked.address(0).toString()).ok());
  };
  const auto threads = runningThreads();
  const auto descriptors = openDescriptors();
  for (int round = 0; round < 10; ++round) use();
  CHECK(eventually([&] { return runningThreads() <= threads; }));
  CHECK(eventually([&] { return openDescriptors() <= descriptors; }));
}

}  // namespace
}  // namespace lanyard::test
