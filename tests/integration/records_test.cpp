#include <array>
#include <atomic>
#include <map>
#include <random>
#include <thread>

#include "support/catch.hpp"
#include "support/clients.hpp"
#include "support/relay.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using Names = std::vector<std::string>;

const Key theme{"alice", "blog", "theme"};
const RecordId blog{"alice", "blog"};

/// Starting a store costs more than a check, so each test case runs many checks on one.
template <typename Checks>
void onEveryStore(Checks checks) {
  for (const StoreKind kind : storeKinds()) {
    CAPTURE(kind);
    const Store store(kind);
    checks(connect(store.url()), store);
  }
}

TEST_CASE("get, set, replace, remove and compare-and-set") {
  onEveryStore([](const Client& client, const Store&) {
    CHECK(*client.get(theme) == std::nullopt);
    CHECK_FALSE(*client.replace(theme, "light"));
    CHECK_FALSE(*client.remove(theme));
    CHECK(*client.get(theme) == std::nullopt);

    *client.set(theme, "dark");
    CHECK(*client.get(theme) == "dark");
    CHECK(*client.replace(theme, ""));
    CHECK(*client.get(theme) == "");

    CHECK_FALSE(*client.compareAndSet(theme, std::nullopt, "x"));
    CHECK_FALSE(*client.compareAndSet(theme, "dark", "x"));
    CHECK(*client.compareAndSet(theme, "", "blue"));
    CHECK(*client.remove(theme));
    CHECK_FALSE(*client.compareAndSet(theme, "", "x"));
    CHECK(*client.compareAndSet(theme, std::nullopt, "new"));
    CHECK(*client.get(theme) == "new");
  });
}

TEST_CASE("no uid, service or key is an alias of another") {
  const Names parts = {"a", "a}",   "}a",      "{a}", "a%7D", "a}:r:b",
                       "b", "a}:s", "journal", "\0"s, "\r\n", "*"};
  onEveryStore([&](const Client& client, const Store&) {
    for (const bool writing : {true, false}) {
      for (const std::string& uid : parts) {
        for (const std::string& service : parts) {
          const std::string value = uid + "\0|\xff"s + service;
          if (writing) *client.set({uid, service, service}, value);
          if (!writing) CHECK(*client.getRecord({uid, service}) == Record{{service, value}});
        }
      }
    }
    CHECK(*client.removeUser("a") == parts.size());
    CHECK(client.services("a}")->size() == parts.size());
    *client.set({"a", "", ""}, "nameless");
    CHECK(*client.get({"a", "", ""}) == "nameless");
    CHECK(*client.services("a") == Names{""});
  });
}

TEST_CASE("an update is all or nothing, and keeps its order") {
  onEveryStore([](const Client& client, const Store&) {
    CHECK_FALSE(*client.update(blog, Changes().expectRecord().set("a", "1")));
    CHECK(*client.update(blog, Changes().set("a", "1").set("b", "2"), 1h));
    CHECK_FALSE(*client.update(blog, Changes().set("c", "3").remove("a").expect("b", "9")));
    CHECK(*client.getRecord(blog) == Record{{"a", "1"}, {"b", "2"}});

    // Empty in the middle, if done literally, which would drop the TTL.
    CHECK(*client.update(
        blog, Changes().remove("a").remove("b").set("c", "3").set("d", "4").remove("d")));
    CHECK(*client.getRecord(blog) == Record{{"c", "3"}});
    CHECK(client.timeToLive(blog)->value() <= 1h);
    CHECK(*client.update(blog, Changes()));

    Changes many;
    for (int index = 0; index < 20'000; ++index) many.set(std::to_string(index), "v");
    CHECK(*client.update(blog, many));
    CHECK(client.getRecord(blog)->size() == 20'001);
  });
}

TEST_CASE("a TTL is kept, moved and taken away") {
  onEveryStore([](const Client& client, const Store&) {
    CHECK(*client.timeToLive(blog) == std::nullopt);
    CHECK_FALSE(*client.touch(blog, 1h));
    CHECK(*client.getAndTouch(theme, 1h) == std::nullopt);
    *client.set(theme, "dark");
    CHECK(*client.timeToLive(blog) == permanent);

    CHECK(*client.touch(blog, 1h));
    *client.set({"alice", "blog", "font"}, "serif");
    CHECK(client.timeToLive(blog)->value() > 59min);
    CHECK(client.timeToLive(blog)->value() <= 1h);

    CHECK(*client.getAndTouch(theme, 10h) == "dark");
    CHECK(client.timeToLive(blog)->value() > 9h);
    CHECK_FALSE(*client.replace({"alice", "blog", "absent"}, "x", 1min));
    CHECK(client.timeToLive(blog)->value() > 9h);

    *client.set(theme, "dark", limits::ttl);
    CHECK(client.timeToLive(blog)->value() > std::chrono::years(99));
    *client.set(theme, "dark", permanent);
    CHECK(*client.timeToLive(blog) == permanent);
  });
}

TEST_CASE("services follow the records, and nothing is left when they are gone") {
  onEveryStore([](const Client& client, const Store& store) {
    *client.set({"alice", "shop", "cart"}, "1");
    *client.set({"alice", "mail", "page"}, "2", 1h);
    *client.set(theme, "dark", 20ms);
    *client.set({"bob", "blog", "theme"}, "dark", 20ms);
    CHECK(eventually([&] { return *client.services("alice") == Names{"mail", "shop"}; }));

    CHECK(*client.remove({"alice", "shop", "cart"}));
    CHECK(*client.services("alice") == Names{"mail"});
    *client.set(theme, "again");
    CHECK(*client.removeRecord(blog));
    CHECK_FALSE(*client.removeRecord(blog));
    CHECK(*client.removeUser("alice") == 1);
    CHECK(*client.removeUser("alice") == 0);
    CHECK(eventually([&] { return store.keys("*}:[rs]*").empty(); }));
  });
}

TEST_CASE("a sliding expiry keeps the record in its user's services") {
  mock::Server server;
  const Client client = connect(server.options());
  *client.set(theme, "dark", 1h);
  for (int step = 0; step < 10; ++step) {
    server.advanceClock(50min);
    REQUIRE(*client.getAndTouch(theme, 1h) == "dark");
    REQUIRE(*client.services("alice") == Names{"blog"});
  }
  server.advanceClock(61min);
  CHECK(*client.get(theme) == std::nullopt);
  CHECK(client.services("alice")->empty());
}

TEST_CASE("bad arguments are refused by name, and the limits themselves work") {
  onEveryStore([](const Client& client, const Store&) {
    const auto refused = [](const auto& result, ErrorCode code, const char* cause) {
      REQUIRE(codeOf(result) == code);
      CHECK(contains(result.error().message, cause));
      CHECK(result.error().outcome == Outcome::not_applied);
    };
    const std::string id(limits::id_bytes, '}');
    const std::string key(limits::key_bytes, 'k');
    const std::string value(limits::value_bytes, 'v');
    refused(client.get({"", "blog", "theme"}), ErrorCode::invalid_argument, "uid is empty");
    refused(client.removeUser(""), ErrorCode::invalid_argument, "uid is empty");
    refused(client.set(theme, "x", 0ms), ErrorCode::invalid_argument, "TTL");
    refused(client.touch(blog, limits::ttl + 1h), ErrorCode::too_large, "TTL");
    refused(client.set({id + "x", "s", "k"}, "x"), ErrorCode::too_large, "uid");
    refused(client.getRecord({"a", id + "x"}), ErrorCode::too_large, "service");
    refused(client.get({"a", "s", key + "x"}), ErrorCode::too_large, "key");
    refused(client.update(blog, Changes().set("a", "1").set("b", value + "x")),
            ErrorCode::too_large, "value");
    CHECK(client.getRecord(blog)->empty());

    *client.set({id, id, key}, value);
    CHECK((*client.get({id, id, key}) == value));
  });
}

TEST_CASE("concurrent changes to one record all survive") {
  onEveryStore([](const Client& client, const Store&) {
    constexpr int threads = 8;
    constexpr int rounds = 25;
    *client.set(theme, "0");
    std::vector<std::jthread> workers;
    for (int worker = 0; worker < threads; ++worker) {
      workers.emplace_back([&, worker] {
        *client.set({"alice", "blog", std::to_string(worker)}, "mine");
        for (int done = 0; done < rounds;) {
          const std::string seen = client.get(theme)->value();
          done += *client.compareAndSet(theme, seen, std::to_string(std::stoi(seen) + 1)) ? 1 : 0;
        }
      });
    }
    workers.clear();
    CHECK(*client.get(theme) == std::to_string(threads * rounds));
    CHECK(client.getRecord(blog)->size() == threads + 1);
  });
}

TEST_CASE("random async writes match a model applied in the same order") {
  onEveryStore([](const Client& client, const Store&) {
    std::mt19937 random(11);
    std::map<std::string, Record> model;
    std::atomic<int> answered = 0;
    std::atomic<int> wrong = 0;
    const auto expecting = [&](bool expected) {
      return [&, expected](const Result<bool>& result) {
        if (!result.ok() || *result != expected) ++wrong;
        ++answered;
      };
    };
    constexpr int calls = 3000;
    for (int call = 0; call < calls; ++call) {
      const std::string uid = "user" + std::to_string(random() % 3);
      const std::string name = std::to_string(random() % 4);
      const std::string value = std::to_string(call);
      Record& record = model[uid];
      const bool present = record.contains(name);
      const auto choice = random() % 10;
      if (choice < 4) {
        client.asyncUpdate({uid, "s"}, Changes().set(name, value), expecting(true));
        record[name] = value;
      } else if (choice < 7) {
        client.asyncReplace({uid, "s", name}, value, expecting(present));
        if (present) record[name] = value;
      } else if (choice < 9) {
        client.asyncRemove({uid, "s", name}, expecting(present));
        record.erase(name);
      } else {
        client.asyncRemoveRecord({uid, "s"}, expecting(!record.empty()));
        record.clear();
      }
    }
    REQUIRE(eventually([&] { return answered == calls; }));
    CHECK(wrong == 0);
    for (const auto& [uid, record] : model) CHECK(*client.getRecord({uid, "s"}) == record);
  });
}

TEST_CASE("namespaces and databases keep applications apart") {
  const stack::StoreServer server;
  *connect(server.url()).set(theme, "default");
  CHECK(*connect(server.url() + "?namespace=other").get(theme) == std::nullopt);
  CHECK(*connect(server.url() + "/3").get(theme) == std::nullopt);
  CHECK(server.call({"HGET", "lanyard:v1:{alice}:r:blog", "theme"}).text() == "default");
}

TEST_CASE("a full store refuses a write whole, and still lets a user log out") {
  const stack::StoreServer server(GENERATE(from_range(engines())));
  const Client client = connect(server.url());
  *client.set(theme, "dark");
  server.shell().require({"CONFIG", "SET", "maxmemory", "1"});

  const auto refused = client.update(blog, Changes().remove("theme").set("a", "1"));
  REQUIRE(codeOf(refused) == ErrorCode::store);
  CHECK(refused.error().outcome == Outcome::not_applied);
  CHECK(*client.getRecord(blog) == Record{{"theme", "dark"}});
  CHECK(client.revoke(Principal::user("alice")).ok());
  CHECK(*client.removeRecord(blog));
}

TEST_CASE("a stream of writes to one user gets back in line after a refusal", "[C7]") {
  mock::Server server({.log_requests = false});
  const Client client = connect(server.options());
  constexpr int in_flight = 5000;
  constexpr int total = 8 * in_flight;
  std::atomic<int> made = 0;
  std::atomic<int> succeeded = 0;
  const std::function<void()> write = [&] {
    if (++made > total) return;
    client.asyncSet(theme, "dark", [&](const Result<void>& result) {
      write();
      if (result.ok()) ++succeeded;
    });
  };
  // The node has yet to see the script, so the first writes are refused.
  for (int count = 0; count < in_flight; ++count) write();
  REQUIRE(eventually([&] { return succeeded == total; }));
  CHECK(client.stats().resends < 3 * in_flight);
}

TEST_CASE("slow callbacks do not keep other async calls from the store") {
  mock::Server server;
  const Client client = connect(server.url() + "?timeout=2s&feed=false");
  std::atomic<bool> slow = true;
  for (int count = 0; count < 200; ++count) {
    client.asyncGet(theme, [&](const auto&) {
      if (slow) std::this_thread::sleep_for(50ms);
    });
  }
  REQUIRE(eventually([&] { return client.stats().pending_calls == 0; }));
  Promise<void> written;
  client.asyncSet(theme, "dark", written.callback());
  CHECK(eventually([&] { return server.keyCount() > 0; }, 1900ms));
  slow = false;
  CHECK(written.get().ok());
}

TEST_CASE("writes that share a script call each get their own outcome, once") {
  const stack::StoreServer server(GENERATE(from_range(engines())));
  Relay relay(server.address());
  const Client client = connect(relay.url() + "?feed=false&timeout=1m");
  *client.set(theme, "dark");
  server.shell().require({"SET", "lanyard:v1:{broken}:r:blog", "not a hash"});
  relay.dropNextReply("broken");

  // Made on the callback thread, so that all are queued before any is sent.
  std::array<Promise<bool>, 5> results;
  client.asyncGet(theme, [&](const auto&) {
    client.asyncCompareAndSet(theme, "dark", "light", 1h, results[0].callback());
    client.asyncReplace({"bob", "blog", "theme"}, "x", results[1].callback());
    client.asyncReplace({"broken", "blog", "theme"}, "x", results[2].callback());
    client.asyncUpdate(blog, Changes().expectRecord().expect("a", {}).set("a", "1").remove("b"), 2h,
                       results[3].callback());
    client.asyncCompareAndSet({"bob", "blog", "theme"}, std::nullopt, "new", results[4].callback());
  });
  CHECK(*results[0].get());
  CHECK_FALSE(*results[1].get());
  CHECK(contains(results[2].get().error().message, "WRONGTYPE"));
  CHECK(*results[3].get());
  CHECK(*results[4].get());
  CHECK(relay.droppedReplies() == 1);
  CHECK(server.call({"KEYS", "*:w:*"}).frame().elements().size() == 2);
  CHECK(*client.getRecord(blog) == Record{{"a", "1"}, {"theme", "light"}});
  CHECK(client.timeToLive(blog)->value() > 1h);
  CHECK(*client.timeToLive({"bob", "blog"}) == permanent);
}

TEST_CASE("a resent getAndTouch returns what it first read", "[W1]") {
  mock::Server server;
  const Client client = connect(server.url() + "?feed=false");
  const Client other = connect(server.url() + "?feed=false");
  *client.set(theme, "old", 1h);
  server.inject({.containing = "theme", .action = mock::Action::swallow_reply});
  Promise<Client::Value> read;
  client.asyncGetAndTouch(theme, 10h, read.callback());
  REQUIRE(eventually([&] { return other.timeToLive(blog)->value() > 1h; }));
  CHECK(*other.removeRecord(blog));
  CHECK(*read.get() == "old");
  CHECK(*other.get(theme) == std::nullopt);
}

}  // namespace
}  // namespace lanyard::test
