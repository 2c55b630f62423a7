#include <csignal>
#include <filesystem>
#include <memory>
#include <set>
#include <thread>

#include "support/catch.hpp"
#include "support/certificates.hpp"
#include "support/descriptors.hpp"
#include "support/relay.hpp"
#include "support/servers.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using namespace stack;

template <typename Action>
std::string failureOf(Action action) {
  try {
    action();
  } catch (const std::runtime_error& failure) {
    return failure.what();
  }
  return {};
}

bool isAlive(const std::string& pid) {
  std::string status;
  const auto gone = failureOf([&] { status = readFile("/proc/" + pid + "/status"); });
  return gone.empty() && contains(status, "State:") && !contains(status, "(zombie)");
}

TEST_CASE("a command's streams, environment and exit code are captured") {
  const auto finished = run({"sh", "-c", R"(cat; echo "$HOME $1" >&2; exit 7)", "sh", "$(a) b"},
                            {.input = "typed", .environment = {"HOME=elsewhere"}});
  CHECK(finished.exit_code == 7);
  CHECK(finished.output == "typed");
  CHECK(finished.errors == "elsewhere $(a) b\n");
  CHECK(contains(failureOf([] { run({"no-such-program"}); }), "no-such-program"));
  CHECK(contains(failureOf([] { run({"sleep", "60"}, {}, 10ms); }), "still running"));
}

TEST_CASE("a process outlives the thread that started it") {
  std::unique_ptr<Process> process;
  std::thread([&] { process = std::make_unique<Process>(Command{"sleep", "60"}); }).join();
  process->freeze();
  CHECK(process->frozen());
  CHECK(process->stop() == 128 + SIGTERM);
}

TEST_CASE("the owner of a frozen server, killed by the next test", "[.owner]") {
  StoreServer server;
  server.freeze();
  const std::string report = server.folder().write("pid", std::to_string(server.process().pid()));
  std::filesystem::create_symlink(report, std::getenv("REPORT"));
  std::this_thread::sleep_for(patience);
  FAIL("nobody killed this process");
}

TEST_CASE("servers and folders go when their owner is killed") {
  const TempFolder folder;
  const std::string report = folder.file("report");
  Process owner({std::filesystem::read_symlink("/proc/self/exe"), "[owner]"},
                {.environment = {"REPORT=" + report}});
  owner.waitUntilReady([&] { return std::filesystem::exists(report); });
  const std::string server = readFile(report);
  REQUIRE(isAlive(server));

  owner.kill();
  CHECK(eventually([&] { return !isAlive(server); }));
  CHECK(eventually([&] { return !std::filesystem::exists(report); }));
}

TEST_CASE("ports are distinct before anything listens on them") {
  const std::size_t descriptors = openDescriptors();
  const std::vector<Port> ports(600);
  std::set<std::uint16_t> numbers;
  for (const auto& port : ports) numbers.insert(port.number());
  CHECK(numbers.size() == ports.size());
  CHECK(openDescriptors() == descriptors + ports.size());
}

TEST_CASE("a store keeps its data and its accounts across a kill") {
  const Engine engine = GENERATE(from_range(engines()));
  const std::string user = GENERATE("", "app");
  StoreServer server({.engine = engine, .password = "a \"b\"\n", .user = user});
  CHECK(server.info("valkey_version").empty() == (engine == Engine::redis));
  server.call({"SET", "k", "v"});
  server.restart();

  Shell shell(server.address());
  CHECK(shell.call({"GET", "k"}).frame().errorWord() == "NOAUTH");
  shell.require({"AUTH", user.empty() ? "default" : user, "a \"b\"\n"});
  CHECK(shell.call({"GET", "k"}).text() == "v");
}

TEST_CASE("a store that cannot start says why") {
  CHECK(contains(failureOf([] { StoreServer({.config = {"no-such-line 1"}}); }), "no-such-line"));
}

TEST_CASE("a TLS port checks certificates both ways") {
  Authority authority;
  const StoreServer server({.engine = GENERATE(from_range(engines())),
                            .tls = authority.serverSettings({"localhost", "127.0.0.1"}, true)});
  Command ping{"redis-cli", "-u", server.tlsUrl(), "--cacert", authority.caFile()};
  CHECK_FALSE(contains(run(ping, {.input = "PING"}).output, "PONG"));
  const Certificate client = authority.issueClient();
  ping.insert(ping.end(), {"--cert", client.cert_file, "--key", client.key_file});
  CHECK(contains(run(ping, {.input = "PING"}).output, "PONG"));
}

TEST_CASE("a replica set fails over and takes its old primary back") {
  ReplicaSet set(2, GENERATE(from_range(engines())));
  const auto copiesOfWrite = [&](const std::string& value) {
    Shell shell = set.primary().shell();
    shell.require({"SET", "k", value});
    return shell.require({"WAIT", "2", "500"}).integer() + 1;
  };
  CHECK(copiesOfWrite("first") == 3);
  set.primary().kill();
  set.promote(set.freshestReplica());
  CHECK(copiesOfWrite("second") == 2);
  set.rejoin(0);
  CHECK(set.node(0).info("role") == "slave");
  CHECK(set.node(0).call({"GET", "k"}).text() == "second");
}

TEST_CASE("ZooKeeper restarts on its port") {
  ZooKeeperServer server;
  server.kill();
  CHECK_THROWS(server.ask("ruok"));
  server.restart();
  CHECK(server.ask("ruok") == "imok");
}

TEST_CASE("a relay breaks the network as told") {
  const StoreServer server;
  Relay relay(server.address());
  Shell shell(relay.address());
  const auto count = [&] { return server.call({"GET", "count"}).text(); };

  SECTION("a dropped reply") {
    relay.dropNextReply("count");
    CHECK(shell.call({"PING"}).text() == "PONG");
    CHECK_THROWS(shell.call({"INCR", "count"}));
    CHECK(count() == "1");
    CHECK(relay.droppedReplies() == 1);
  }
  SECTION("a held request") {
    const std::string large(300'000, '1');
    relay.holdNextRequest();
    CHECK_THROWS(shell.call({"SET", "count", large}));
    CHECK(count().empty());
    CHECK(relay.deliverHeld().at(0).text() == "OK");
    CHECK(count().size() == large.size());
  }
  SECTION("a freeze") {
    relay.freeze();
    CHECK_THROWS(Shell(relay.address(), 100ms).call({"INCR", "count"}));
    CHECK(count().empty());
    relay.thaw();
    CHECK(eventually([&] { return count() == "1"; }));
  }
  SECTION("a cut") {
    shell.require({"PING"});
    relay.cut();
    CHECK_THROWS(shell.call({"PING"}));
  }
  CHECK(Shell(relay.address()).call({"PING"}).text() == "PONG");
}

}  // namespace
}  // namespace lanyard::test
