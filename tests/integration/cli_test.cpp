#include <csignal>
#include <regex>

#include "integration/program.hpp"
#include "lanyard/client.hpp"
#include "lanyard/limits.hpp"
#include "lanyard/mock.hpp"
#include "stack/process.hpp"
#include "support/catch.hpp"
#include "support/certificates.hpp"
#include "support/servers.hpp"

#if LANYARD_WITH_ZOOKEEPER
#include "integration/zookeeper_fixture.hpp"
#endif

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

TEST_CASE("the command reads and writes records") {
  const stack::StoreServer server(GENERATE(from_range(engines())));
  const Program lanyard{server.url()};
  const Client client = *Client::connect(server.url());

  lanyard.fails({"get", "alice", "blog", "theme"}, 1, "no value");
  lanyard.fails({"replace", "alice", "blog", "theme", "x"}, 1, "no value");
  CHECK(lanyard.ok({"set", "alice", "blog", "theme", "dark", "--ttl", "1.5h"}).empty());
  CHECK(*client.get({"alice", "blog", "theme"}) == "dark");
  CHECK(client.timeToLive({"alice", "blog"})->value() > 89min);
  CHECK(client.timeToLive({"alice", "blog"})->value() <= 90min);
  lanyard.ok({"replace", "--ttl=permanent", "alice", "blog", "theme", "light"});
  CHECK(*client.timeToLive({"alice", "blog"}) == permanent);
  CHECK(lanyard.ok({"get", "alice", "blog", "theme"}) == "light\n");
  lanyard.ok({"remove", "alice", "blog", "theme"});
  lanyard.fails({"remove", "alice", "blog", "theme"}, 1, "no value");
}

TEST_CASE("the command takes any bytes as they are") {
  const mock::Server server;
  const Program lanyard{server.url()};
  const Words get{"get", "--raw", "alice", "blog", "key"};
  for (const char* value : {"", "-5", "get", "[a,b]", "{}", "%%", " a b ", "\"a\"", "a=b"}) {
    lanyard.ok({"set", "alice", "blog", "key", value}, "from input");
    CHECK(lanyard.ok(get) == value);
  }
  for (const char* value : {"-x", "--ttl", "--", "++"}) {
    lanyard.ok({"set", "alice", "blog", "key", "--", value}, "from input");
    CHECK(lanyard.ok(get) == value);
  }
  const std::string bytes = "\xEF\xBB\xBF\0\xff\r\n"s + std::string(100'000, 'x') + '\n';
  lanyard.ok({"set", "alice", "blog", "key"}, bytes);
  const auto refused =
      lanyard.run({"set", "alice", "blog", "key"}, std::string(limits::value_bytes + 1, 'x'));
  CHECK(refused.exit_code == 2);
  CHECK(lanyard.ok(get) == bytes);
}

TEST_CASE("the command revokes and checks") {
  const stack::StoreServer server;
  const Program lanyard{server.url()};
  const std::string issued = lanyard.line({"now"});
  CHECK(std::regex_match(issued, std::regex(R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z)")));
  const auto check = [&](const std::string& user, Words more = {}) {
    more.insert(more.begin(), {"check", "--user", user, "--issued-at", issued});
    return more;
  };
  CHECK(lanyard.ok(check("alice")) == "valid\n");

  CHECK(lanyard.line({"revoke", "--user", "alice", "--user", "[b,c]", "--session", "s"}) > issued);
  lanyard.fails(check("alice"), 1, "logged out", "revoked\n");
  lanyard.fails(check("[b,c]"), 1, "logged out", "revoked\n");
  lanyard.fails(check("b", {"--session", "s"}), 1, "logged out", "revoked\n");
  CHECK(lanyard.ok(check("b", {"--group", "alice"})) == "valid\n");

  lanyard.ok({"revoke", "--group", "g", "--refresh-claims"});
  lanyard.fails(check("b", {"--group", "f", "--group", "g"}), 1, "refresh", "revoked\n");
  CHECK(lanyard.ok(check("b", {"--group", "g", "--checked-at", lanyard.line({"now"})})) ==
        "valid\n");
}

TEST_CASE("every spelling of a time means the same microsecond") {
  mock::Server server;
  const Program lanyard{server.url()};
  const std::chrono::sys_seconds noon =
      std::chrono::sys_days(std::chrono::year(2100) / 3 / 1) + 12h;
  server.advanceClock(
      std::chrono::floor<std::chrono::microseconds>(noon - std::chrono::system_clock::now()));
  const std::string stamp = lanyard.line({"revoke", "--user", "alice"});
  REQUIRE(stamp.starts_with("2100-03-01T12:00:"));
  const int seconds = std::stoi(stamp.substr(17, 2));
  const std::int64_t micros = seconds * std::int64_t{1'000'000} + std::stoi(stamp.substr(20, 6));

  for (const std::int64_t later : {0, 1}) {
    const std::string digits = std::to_string(100'000'000 + micros + later).substr(1);
    const std::string fraction = "." + digits.substr(2);
    const std::string tail = ":" + digits.substr(0, 2) + fraction;
    const auto unix_seconds = noon.time_since_epoch().count() + std::stoi(digits.substr(0, 2));
    for (const std::string& time :
         {"2100-03-01T12:00" + tail + "Z", "2100-03-01t12:00" + tail + "999z",
          " 2100-03-01 21:00" + tail + "+09:00\n", "2100-02-28T23:30" + tail + "-1230",
          "2100-03-01 12:00" + tail + " UTC", std::to_string(unix_seconds) + fraction}) {
      CAPTURE(time);
      CHECK(lanyard.run({"check", "--user", "alice", "--issued-at", time}).output ==
            (later == 0 ? "revoked\n" : "valid\n"));
    }
  }
}

TEST_CASE("the store is chosen by an option, a file or the environment") {
  const mock::Server server({.password = "hunter2"});
  const stack::TempFolder folder;
  const std::string config = folder.write(
      "config.json", R"({"nodes": ")" + server.address(0).toString() + R"(", "password_file": ")" +
                         folder.write("password", "hunter2\n") + "\"}");
  const Program lanyard{"overridden"};
  lanyard.ok({"--url", server.url(), "set", "a", "b", "c", "d"});
  CHECK(lanyard.ok({"get", "a", "b", "c", "--url=" + server.url()}) == "d\n");
  CHECK(lanyard.ok({"get", "--config", config, "a", "b", "c"}) == "d\n");
  lanyard.fails({"--verbose", "--config", config, "get", "a", "b", "c"}, 0,
                server.address(0).toString(), "d\n");
  lanyard.fails({"--url", server.url(), "now", "--config", config}, 2, "one --url or one --config");
  lanyard.fails({"--config", folder.file("missing"), "now"}, 2, "No such file");
  lanyard.fails({"--config", folder.file("password"), "now"}, 2, "not valid JSON");
  CHECK(contains(stack::run({"env", "-u", "LANYARD_URL", LANYARD_PROGRAM, "now"}).errors,
                 "set LANYARD_URL"));
  CHECK(lanyard.ok({"--version"}).starts_with("lanyard "));
  CHECK(contains(lanyard.ok({"check", "--help"}), "--issued-at TIME"));
}

TEST_CASE("bad usage exits with 2 and names the cause") {
  const mock::Server server;
  const Program lanyard{server.url()};
  const auto checkAt = [](const char* time) {
    return Words{"check", "--user", "alice", "--issued-at", time};
  };
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "subcommand is required"},
      {{"revok"}, R"(unknown command "revok"; did you mean "revoke"?)"},
      {{"redis://:hunter2@db", "now"}, "unexpected argument"},
      {{"now", "--ulr=redis://:hunter2@db"}, R"(did you mean "--url"?)"},
      {{"now", "--url", "redis://:hunter2@db?timout=1s"}, R"(did you mean "timeout"?)"},
      {{"get", "a", "b"}, "KEY is required"},
      {{"get", "", "b", "c"}, "uid"},
      {{"set", "a", "b", "c", "two", "words"}, "unexpected argument"},
      {{"set", "a", "b", "c", "-x"}, "put -- before"},
      {{"set", "a", "b", "c", "d", "--ttl", "60"}, "with a unit"},
      {{"set", "a", "b", "c", "d", "--ttl", "0s"}, "positive"},
      {{"revoke"}, "needs a --user"},
      {{"revoke", "--user", "a", "b"}, "unexpected argument"},
      {{"check", "--user", "a"}, "--issued-at is required"},
      {{"check", "--user", "a", "--user", "b", "--issued-at", "1"}, "--user"},
      {checkAt("1740821400000"), "milliseconds"},
      {checkAt("2025-03-01T09:30:00"), "time zone"},
      {checkAt("2025-02-29T09:30:00Z"), "exists"},
      {checkAt("yesterday"), "RFC 3339"},
      {{"agent", "--node", server.address(0).toString()}, "zookeeper"},
      {{"agent", "--node", "db:0"}, "port"},
  };
  for (const auto& [words, cause] : cases) lanyard.fails(words, 2, cause);
  CHECK(server.keyCount() == 0);
}

TEST_CASE("a failure exits with 3, and says when a write may have happened") {
  mock::Server server({.password = "right"});
  const std::string address = server.address(0).toString();
  const Program lanyard{"redis://:right@" + address + "?timeout=1s"};
  Program{"redis://:hunter2@" + address}.fails({"now"}, 3, "authentication");

  const auto full =
      stack::run({"sh", "-c", R"("$0" --url "$1" now >/dev/full)", LANYARD_PROGRAM, server.url()});
  CHECK(full.exit_code == 3);
  CHECK(contains(full.errors, "cannot write to standard output"));

  server.inject({.containing = "lost", .times = mock::Fault::always});
  lanyard.fails({"set", "a", "b", "c", "lost"}, 3, "outcome unknown");
  server.kill(0);
  lanyard.fails({"get", "a", "b", "c"}, 3, address);
  lanyard.fails({"check", "--user", "a", "--issued-at", "1"}, 3, "unavailable");
}

#if LANYARD_WITH_ZOOKEEPER

TEST_CASE("the agent lists its node for as long as that answers") {
  stack::ZooKeeperServer zookeeper;
  stack::StoreServer store({.password = "hunter2"});
  const std::string node = store.address().toString();
  const std::string url = zookeeper.url() + "?password=hunter2&zookeeper_session=4s";
  stack::Process agent({LANYARD_PROGRAM, "--url", url + "&probe_interval=50ms&stall_timeout=300ms",
                        "agent", "--node", node});
  const Observer observer(*Options::fromUrl(url));
  observer.expect(node);
  Program{url}.ok({"set", "alice", "blog", "theme", "dark"});

  store.freeze();
  observer.expect("");
  store.thaw();
  observer.expect(node);

  zookeeper.kill();
  store.kill();
  zookeeper.restart();
  observer.expect("");
  store.restart();
  observer.expect(node);

  agent.signal(SIGTERM);
  CHECK(agent.wait() == 0);
  CHECK(Tree(zookeeper).children("/lanyard").empty());
  CHECK(contains(agent.errors(), "withdrew"));
  CHECK_FALSE(contains(agent.errors(), "hunter2"));
  CHECK_FALSE(contains(agent.errors(), "ZOO_"));
}

TEST_CASE("the agent pings over TLS and lists the advertised address") {
  const stack::ZooKeeperServer zookeeper;
  Authority authority;
  const stack::StoreServer store({.tls = authority.serverSettings({"127.0.0.1"})});
  const std::string url = zookeeper.url() + "?tls=true&tls_ca_file=" + authority.caFile();
  stack::Process agent({LANYARD_PROGRAM, "agent", "--url", url, "--node",
                        store.tlsAddress().toString(), "--advertise", "store.test:7000"});
  const Observer observer(*Options::fromUrl(url));
  observer.expect("store.test:7000");
  agent.signal(SIGINT);
  CHECK(agent.wait() == 0);
  CHECK(Tree(zookeeper).children("/lanyard").empty());
}

#endif

}  // namespace
}  // namespace lanyard::test
