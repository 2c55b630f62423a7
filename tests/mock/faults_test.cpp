#include <atomic>
#include <thread>

#include "mock/wire.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using mock::Action;
using mock::Server;
using stack::Shell;
using stack::Socket;

TEST_CASE("a killed node closes its connections, keeps its port and loses its scripts") {
  Server server({.nodes = 2});
  const Address address = server.address(0);
  const std::string digest = ask(server, 0, {"SCRIPT", "LOAD", "return 1"}).text();
  ask(server, 0, {"SET", "key", "kept"});
  const auto socket = Socket::connect(address, stack::patience);

  server.kill(0);
  CHECK(readToEnd(socket).empty());
  CHECK(server.connections(0) == 0);
  CHECK(refusesConnections(address));
  CHECK_FALSE(Socket::listen(address).has_value());
  CHECK_THROWS_AS(Server({.first_port = address.port}), std::system_error);
  CHECK(ask(server, 1, {"GET", "key"}).text() == "kept");

  server.revive(0);
  CHECK(server.address(0) == address);
  CHECK(ask(server, 0, {"GET", "key"}).text() == "kept");
  CHECK(ask(server, 0, {"EVALSHA", digest, "0"}).frame().errorWord() == "NOSCRIPT");
}

TEST_CASE("a frozen node serves what it was sent once it is revived") {
  Server server({.nodes = 2});
  Shell old(server.address(0));
  server.freeze(0);
  old.send({"SET", "old", "1"});
  {
    Shell gone(server.address(0));
    gone.send({"SET", "gone", "1"});
    gone.send({"SET", "large", std::string(70'000, 'x')});
    CHECK(server.connections(0) == 2);
  }
  CHECK(ask(server, 1, {"WAIT", "1", "30"}).bytes() == ":0\r\n");  // Gives node 0 time to err.
  CHECK(server.keyCount() == 0);

  server.revive(0);
  CHECK(old.receive().text() == "OK");
  CHECK(eventually([&] { return server.keyCount() == 3 && server.connections(0) == 1; }));
}

TEST_CASE("killing a frozen node discards what it was sent") {
  Server server;
  Shell shell(server.address(0));
  server.freeze(0);
  shell.send({"SET", "key", "1"});
  server.kill(0);
  server.revive(0);
  CHECK(ask(server, 0, {"GET", "key"}).bytes() == null_bulk);
}

TEST_CASE("refuse stops only new connections, and disconnect only open ones") {
  Server server;
  const auto socket = Socket::connect(server.address(0), stack::patience);
  server.refuse(0);
  CHECK(refusesConnections(server.address(0)));
  socket.send("PING\r\n");
  CHECK(socket.receive() == "+PONG\r\n");

  server.revive(0);
  server.disconnect(0);
  CHECK(readToEnd(socket).empty());
  CHECK(ask(server, 0, {"PING"}).text() == "PONG");
}

TEST_CASE("a fault strikes only what it matches, as often as it says") {
  Server server({.nodes = 2});
  server.inject({.node = 1,
                 .command = "echo",
                 .containing = "lic",
                 .times = 2,
                 .action = Action::error_reply,
                 .text = "LOADING wait"});
  CHECK(ask(server, 0, {"ECHO", "alice"}).text() == "alice");
  CHECK(ask(server, 1, {"PING", "alice"}).text() == "alice");
  CHECK(ask(server, 1, {"ECHO", "bob"}).text() == "bob");
  CHECK(ask(server, 1, {"ECHO", "alice"}).bytes() == "-LOADING wait\r\n");
  CHECK(server.pendingFaults() == 1);
  CHECK(ask(server, 1, {"echo", "alice"}).bytes() == "-LOADING wait\r\n");
  CHECK(server.pendingFaults() == 0);
  CHECK(ask(server, 1, {"ECHO", "alice"}).text() == "alice");

  server.inject({.times = mock::Fault::always});
  server.clearFaults();
  CHECK(ask(server, 0, {"PING"}).text() == "PONG");
}

TEST_CASE("a fault on EVAL passes over NOSCRIPT and strikes a cached EVALSHA") {
  Server server({.nodes = 2});
  const std::string digest = ask(server, 0, {"SCRIPT", "LOAD", "return 1"}).text();
  server.inject({.command = "EVAL", .action = Action::error_reply, .text = "BUSY"});
  CHECK(ask(server, 1, {"EVALSHA", digest, "0"}).frame().errorWord() == "NOSCRIPT");
  CHECK(ask(server, 0, {"EVALSHA", digest, "0"}).frame().errorWord() == "BUSY");
}

TEST_CASE("each action sends its bytes, and applies the request or not") {
  struct Row {
    Action action;
    std::string bytes;
    std::size_t keys;
  };
  const auto row = GENERATE(
      Row{Action::drop_reply, "+PONG\r\n", 1}, Row{Action::cut_reply, "+PONG\r\n+O", 1},
      Row{Action::hold, "+PONG\r\n", 0}, Row{Action::error_reply, "+PONG\r\n-?!\r\n+OK\r\n", 0},
      Row{Action::raw_reply, "+PONG\r\n?!+OK\r\n", 0},
      Row{Action::delay_reply, "+PONG\r\n+OK\r\n+OK\r\n", 1});
  Server server;
  server.inject({.command = "SET", .action = row.action, .delay = 1ms, .text = "?!"});
  CHECK(sendUntilClosed(server, "PING\r\nSET key 1\r\nQUIT\r\n") == row.bytes);
  CHECK(server.keyCount() == row.keys);
}

TEST_CASE("a delayed reply holds back later replies on its own connection only") {
  Server server;
  server.inject({.containing = "never", .action = Action::delay_reply, .delay = 1h});
  Shell stuck(server.address(0));
  stuck.send({"SET", "never", "1"});
  CHECK(eventually([&] { return server.keyCount() == 1; }));

  server.inject({.containing = "slow", .action = Action::delay_reply, .delay = 60ms});
  Shell shell(server.address(0));
  const auto start = std::chrono::steady_clock::now();
  shell.sendBytes("ECHO slow\r\nECHO fast\r\n");
  CHECK(shell.receive().text() == "slow");
  CHECK(std::chrono::steady_clock::now() - start >= 60ms);
  CHECK(shell.receive().text() == "fast");
}

TEST_CASE("after a swallowed reply the connection is open and silent") {
  Server server;
  server.inject({.action = Action::swallow_reply});
  const auto socket = Socket::connect(server.address(0), stack::patience);
  socket.send("SET first 1\r\nSET second 1\r\n");
  REQUIRE(eventually([&] { return server.pendingFaults() == 0; }));
  CHECK(server.keyCount() == 1);
  CHECK(server.connections(0) == 1);
  server.disconnect(0);
  CHECK(readToEnd(socket).empty());
}

TEST_CASE("a held request is applied once, on release, with its connection's state") {
  Server server({.password = "secret"});
  server.inject({.command = "SET", .action = Action::hold});
  CHECK(sendUntilClosed(server, "AUTH secret\r\nSELECT 3\r\nSET key late GET\r\n") ==
        "+OK\r\n+OK\r\n");
  Shell shell(server.address(0));
  shell.require({"AUTH", "secret"});
  shell.require({"SELECT", "3"});
  shell.require({"SET", "key", "early"});

  CHECK(server.releaseHeld() == std::vector<std::string>{"$5\r\nearly\r\n"});
  CHECK(shell.call({"GET", "key"}).text() == "late");
  CHECK(server.releaseHeld().empty());
}

TEST_CASE("wrong arguments to a control are refused") {
  Server server;
  CHECK_THROWS_AS(server.kill(1), std::out_of_range);
  CHECK_THROWS_AS(server.unlist(1), std::out_of_range);
  CHECK_THROWS_AS(server.inject({.node = 1}), std::out_of_range);
  CHECK_THROWS_AS(server.inject({.times = 0}), std::invalid_argument);
  CHECK_THROWS_AS(server.inject({.action = Action::delay_reply}), std::invalid_argument);
  CHECK_THROWS_AS(server.inject({.action = Action::error_reply}), std::invalid_argument);
  CHECK_THROWS_AS(server.advanceClock(std::chrono::years(-100)), std::out_of_range);
  CHECK_THROWS_AS(server.advanceClock(std::chrono::microseconds::max()), std::out_of_range);
  CHECK_THROWS_AS(Server({.nodes = 0}), std::invalid_argument);
  CHECK_THROWS_AS(Server({.user = "app"}), std::invalid_argument);
  CHECK(server.pendingFaults() == 0);
}

TEST_CASE("threads may control and use one server at once") {
  constexpr std::size_t thread_count = 4;
  constexpr std::size_t rounds = 25;
  Server server;
  std::atomic<std::size_t> refusals = 0;
  std::vector<std::thread> threads;
  for (std::size_t each = 0; each < thread_count; ++each) {
    threads.emplace_back([&] {
      const std::size_t node = server.addNode();
      for (std::size_t round = 0; round < rounds; ++round) {
        server.kill(node);
        server.unlist(node);
        if (refusesConnections(server.address(node))) ++refusals;
        server.revive(node);
        server.list(node);
        ask(server, node, {"SET", std::to_string(node * rounds + round), "1"});
      }
    });
  }
  for (auto& thread : threads) thread.join();
  CHECK(refusals == thread_count * rounds);
  CHECK(server.keyCount() == thread_count * rounds);
}

}  // namespace
}  // namespace lanyard::test
