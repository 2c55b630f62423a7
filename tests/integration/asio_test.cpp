#include "lanyard/asio.hpp"

#include <array>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>
#include <thread>

#include "lanyard/mock.hpp"
#include "support/catch.hpp"
#include "support/servers.hpp"

namespace lanyard::test {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Value = Client::Value;

struct AsioFixture {
  Client connect() const {
    Options options = server.options();
    options.timeout = options.stall_timeout = stack::patience;
    options.feed = false;
    return *Client::connect(options);
  }

  void run(asio::awaitable<void> (*body)(AsioFixture&)) {
    auto finished = asio::co_spawn(io, body(*this), asio::use_future);
    io.run();
    finished.get();
  }

  mock::Server server;
  const Client client = connect();
  const AsioClient store{client};
  asio::io_context io;
};

/// Too long for a string's own buffer, so that a double free or a dangling view shows.
std::string heap(std::string_view text) {
  return std::string(text) + std::string(40, '.');
}

// GCC 12 miscompiles some temporaries inside `co_await`, so these are spelled as users spell them.

asio::awaitable<void> useKeys(AsioFixture& fixture) {
  const AsioClient store = fixture.store;
  const auto thread = std::this_thread::get_id();
  *co_await store.set({"alice", "blog", "theme"}, "dark");
  auto value = co_await store.get({"alice", "blog", "theme"});
  CHECK(*value == "dark");
  CHECK(std::this_thread::get_id() == thread);

  *co_await store.set({heap("bob"), "blog", heap("key")}, heap("one"), 1h);
  auto done = co_await store.replace({heap("bob"), "blog", heap("key")}, heap("two"));
  CHECK(*done);
  done = co_await store.replace({"alice", "blog", "none"}, "x", std::nullopt);
  CHECK_FALSE(*done);
  done = co_await store.compareAndSet({heap("bob"), "blog", heap("key")}, heap("two"), "three");
  CHECK(*done);
  done = co_await store.compareAndSet({"alice", "blog", "theme"}, std::nullopt, "x", permanent);
  CHECK_FALSE(*done);
  value = co_await store.getAndTouch({heap("bob"), "blog", heap("key")}, 2h);
  CHECK(*value == "three");
  const auto left = co_await store.timeToLive({heap("bob"), "blog"});
  CHECK(*left > 1h);
  done = co_await store.remove({"alice", "blog", "theme"});
  CHECK(*done);
  value = co_await store.get({"", "blog", "theme"});
  CHECK(value.error().code == ErrorCode::invalid_argument);
}

asio::awaitable<void> useRecords(AsioFixture& fixture) {
  const AsioClient store = fixture.store;
  auto done = co_await store.update({"alice", "blog"}, Changes().set("a", heap("1")).set("b", "2"));
  CHECK(*done);
  done = co_await store.update({"alice", "shop"}, Changes{}.set("c", "3"), 1h);
  CHECK(*done);
  const auto record = co_await store.getRecord({"alice", "blog"});
  CHECK(*record == Record{{"a", heap("1")}, {"b", "2"}});
  const auto services = co_await store.services("alice");
  CHECK(*services == std::vector<std::string>{"blog", "shop"});
  done = co_await store.touch({"alice", "shop"}, permanent);
  CHECK(*done);
  done = co_await store.removeRecord({"alice", "shop"});
  CHECK(*done);
  const auto removed = co_await store.removeUser("alice");
  CHECK(*removed == 1);
}

asio::awaitable<void> useRevocation(AsioFixture& fixture) {
  const AsioClient store = fixture.store;
  const Stamp issued = *co_await store.now();
  const std::string alice = heap("alice");
  auto check = co_await store.verify({.uid = alice, .issued_at = issued});
  CHECK(check->verdict == Verdict::valid);

  const std::array<std::string_view, 1> groups{"brand"};
  *co_await store.revoke(Principal::group("brand"), Effect::refresh_claims);
  check = co_await store.verify(Token{.uid = alice, .groups = groups, .issued_at = issued});
  CHECK(check->verdict == Verdict::needs_refresh);

  *co_await store.revoke(Principal::user(heap("alice")));
  check = co_await store.verify({.uid = heap("alice"), .issued_at = issued});
  CHECK(check->verdict == Verdict::logged_out);

  const std::vector devices{Principal::session("phone"), Principal::session("tablet")};
  *co_await store.revoke(devices);
  const Token token{.uid = "bob", .session = "tablet", .issued_at = issued};
  check = co_await store.verify(token);
  CHECK(check->verdict == Verdict::logged_out);
}

TEST_CASE_METHOD(AsioFixture, "every call can be awaited") {
  run(GENERATE(as<decltype(&useKeys)>(), useKeys, useRecords, useRevocation));
}

TEST_CASE_METHOD(AsioFixture, "a lazy operation owns its arguments") {
  const Stamp issued = *client.now();
  std::string text = heap("alice");
  *client.revoke(Principal::group(text));
  std::vector<std::string_view> groups{text};
  auto set = store.compareAndSet({text, text, text}, std::nullopt, text, asio::deferred);
  auto verify = store.verify({.uid = "bob", .groups = groups, .issued_at = issued}, asio::deferred);
  std::ranges::fill(text, 'x');
  groups.front() = "other";

  const std::string alice = heap("alice");
  CHECK(*client.get({alice, alice, alice}) == std::nullopt);
  const auto stored = std::move(set)(asio::use_future).get();
  const auto verified = std::move(verify)(asio::use_future).get();
  CHECK(*stored);
  CHECK(*client.get({alice, alice, alice}) == alice);
  CHECK(verified->verdict == Verdict::logged_out);
}

TEST_CASE_METHOD(AsioFixture, "a handler runs on its executor, which it keeps busy") {
  const auto strand = asio::make_strand(io);
  std::optional<Result<Value>> seen;
  const auto handler = [&] {
    return asio::bind_executor(strand, [&, move_only = std::make_unique<int>()](Result<Value> got) {
      CHECK(strand.running_in_this_thread());
      seen = std::move(got);
    });
  };
  server.inject({.containing = "slow", .action = mock::Action::delay_reply, .delay = 50ms});
  store.get({"alice", "blog", "slow"}, handler());
  io.run();
  CHECK(seen.value().ok());

  // A closed client answers inside the call, and even then the handler waits its turn.
  Client closed = connect();
  closed.close();
  seen.reset();
  asio::post(strand, [&] {
    AsioClient(closed).get({"alice", "blog", "theme"}, handler());
    CHECK_FALSE(seen.has_value());
  });
  io.restart();
  io.run();
  CHECK(seen.value().error().code == ErrorCode::closed);
}

asio::awaitable<void> raceATimer(AsioFixture& fixture) {
  using namespace asio::experimental::awaitable_operators;
  const AsioClient store = fixture.store;
  *fixture.client.set({"alice", "blog", "first"}, "late");
  *fixture.client.set({"alice", "blog", "second"}, "own");

  fixture.server.freeze(0);
  asio::steady_timer timer(fixture.io, 20ms);
  auto winner =
      co_await (store.get({"alice", "blog", "first"}) || timer.async_wait(asio::use_awaitable));
  CHECK(winner.index() == 1);
  CHECK(fixture.client.stats().pending_calls == 1);

  fixture.server.revive(0);
  timer.expires_after(stack::patience);
  winner =
      co_await (store.get({"alice", "blog", "second"}) || timer.async_wait(asio::use_awaitable));
  CHECK(*std::get<0>(winner) == "own");
}

TEST_CASE_METHOD(AsioFixture, "the late reply of a call that lost a race reaches nobody", "[C2]") {
  run(raceATimer);
}

TEST_CASE_METHOD(AsioFixture, "a cancelled call says whether it may have written", "[C2]") {
  std::vector<Error> errors;
  asio::cancellation_signal signal;
  const auto keep = asio::bind_cancellation_slot(
      signal.slot(), asio::bind_executor(io, [&](auto got) { errors.push_back(got.error()); }));
  const auto cancel = [&](asio::cancellation_type type) {
    signal.emit(type);
    io.restart();
    return io.poll();
  };

  server.freeze(0);
  store.get({"alice", "blog", "theme"}, keep);
  CHECK(cancel(asio::cancellation_type::total) == 1);
  store.set({"alice", "blog", "theme"}, "dark", keep);
  CHECK(cancel(asio::cancellation_type::total) == 0);
  CHECK(cancel(asio::cancellation_type::terminal) == 1);
  CHECK(io.stopped());
  CHECK_FALSE(signal.slot().has_handler());

  server.revive(0);
  REQUIRE(eventually([&] { return client.stats().pending_calls == 0; }));
  CHECK(cancel(asio::cancellation_type::terminal) == 0);
  REQUIRE(errors.size() == 2);
  for (const auto& error : errors) CHECK(error.code == ErrorCode::cancelled);
  CHECK(errors[0].outcome == Outcome::not_applied);
  CHECK(errors[1].outcome == Outcome::unknown);
}

TEST_CASE_METHOD(AsioFixture, "a reply and a cancellation that race complete once", "[C2]") {
  constexpr int calls = 500;
  asio::thread_pool pool(2);
  const auto strand = asio::make_strand(pool);
  std::vector<asio::cancellation_signal> signals(calls);
  std::vector<int> completions(calls);
  for (std::size_t call = 0; call < calls; ++call) {
    const auto count = asio::bind_executor(strand, [&, call](auto) { ++completions[call]; });
    asio::post(strand, [&, call, count] {
      store.get({"alice", "blog", "key"},
                asio::bind_cancellation_slot(signals[call].slot(), count));
      signals[call / 2].emit(asio::cancellation_type::terminal);
    });
  }
  pool.join();
  CHECK(std::ranges::count(completions, 1) == calls);
}

TEST_CASE_METHOD(AsioFixture, "a context that is destroyed takes its pending handlers with it") {
  const auto calls = std::make_shared<int>(0);
  server.freeze(0);
  {
    asio::io_context stopped;
    store.get({"alice", "blog", "key"}, asio::bind_executor(stopped, [calls](auto) { ++*calls; }));
    CHECK(calls.use_count() == 2);
  }
  CHECK(calls.use_count() == 1);
  server.revive(0);
  CHECK(store.get({"alice", "blog", "key"}, asio::use_future).get().ok());
  CHECK(*calls == 0);
}

}  // namespace
}  // namespace lanyard::test
