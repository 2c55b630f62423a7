#include "mock/wire.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using mock::Server;
using stack::Command;
using stack::Shell;

std::chrono::seconds serverTime(const Server& server) {
  const auto reply = ask(server, 0, {"TIME"});
  return std::chrono::seconds(std::stoll(std::string(reply.frame().elements().at(0).text())));
}

TEST_CASE("the URL names every node and carries the credentials") {
  const Server one;
  CHECK(one.url() == "redis://" + one.address(0).toString());

  const Server three({.nodes = 3, .user = "app", .password = "p@ss:w/ord?"});
  const auto options = Options::fromUrl(three.url());
  REQUIRE(options.ok());
  CHECK(options->nodes == std::vector{three.address(0), three.address(1), three.address(2)});
  CHECK(options->topology == Topology::fronts);
  CHECK(options->user == "app");
  CHECK(options->password == "p@ss:w/ord?");
  CHECK(three.options().password == options->password);
}

TEST_CASE("the membership follows addNode, unlist and list, and outlives the server") {
  auto server = std::make_unique<Server>();
  const Address first = server->address(0);
  std::vector<Address> listed;
  const auto membership = server->options().membership;
  auto watch = membership->watch([&](const auto& addresses) { listed = *addresses; });
  CHECK(listed == std::vector{first});

  REQUIRE(server->addNode() == 1);
  const Address second = server->address(1);
  CHECK(listed == std::vector{first, second});
  server->unlist(0);
  CHECK(listed == std::vector{second});
  CHECK(ask(*server, 0, {"PING"}).text() == "PONG");

  watch.reset();
  server->list(0);
  server->list(0);
  CHECK(listed == std::vector{second});
  server.reset();
  CHECK(refusesConnections(first));
  watch = membership->watch([&](const auto& addresses) { listed = *addresses; });
  CHECK(listed == std::vector{second, first});
}

TEST_CASE("INFO describes a safe store unless told otherwise") {
  const Server safe({.nodes = 2});
  const std::string info = ask(safe, 0, {"INFO"}).text();
  for (const char* line :
       {"redis_version:7.0.15\r", "aof_enabled:1\r", "maxmemory:0\r", "loading:0\r",
        "maxmemory_policy:noeviction\r", "role:master\r", "cluster_enabled:0\r"}) {
    CHECK(contains(info, line));
  }
  CHECK_FALSE(contains(ask(safe, 1, {"INFO"}).text(), info.substr(info.find("run_id:"), 47)));
  CHECK_FALSE(contains(ask(safe, 0, {"INFO", "memory"}).text(), "role:"));

  const Server unsafe({.append_only = false, .evicting = true});
  CHECK(contains(ask(unsafe, 0, {"INFO"}).text(), "aof_enabled:0\r"));
  CHECK(contains(ask(unsafe, 0, {"INFO"}).text(), "maxmemory_policy:allkeys-lru\r"));
}

TEST_CASE("the clock moves both ways, and drives TIME, INFO and expiry") {
  Server server;
  const auto start = serverTime(server);
  ask(server, 0, {"SET", "hour", "1", "EX", "3600"});
  ask(server, 0, {"SET", "day", "1", "EX", "86400"});

  server.advanceClock(13h);
  CHECK(server.keyCount() == 1);
  CHECK(std::chrono::floor<std::chrono::hours>(serverTime(server) - start) == 13h);
  const std::string info = ask(server, 0, {"INFO"}).text();
  const std::chrono::microseconds reported(std::stoll(info.substr(info.find("usec:") + 5)));
  CHECK(std::chrono::floor<std::chrono::hours>(reported - start) == 13h);

  server.advanceClock(-14h);
  CHECK(std::chrono::floor<std::chrono::hours>(serverTime(server) - start) == -1h);
  CHECK(ask(server, 0, {"GET", "hour"}).bytes() == null_bulk);
  CHECK(ask(server, 0, {"PTTL", "day"}).integer() > std::chrono::milliseconds(24h).count());
}

TEST_CASE("a snapshot brings back every type and expiry, any number of times") {
  Server server;
  Shell shell(server.address(0));
  shell.require({"SET", "text", "old", "EX", "60"});
  shell.require({"HSET", "hash", "field", "old"});
  shell.require({"ZADD", "set", "1", "member"});
  shell.require({"XADD", "stream", "1-1", "field", "old"});
  const auto snapshot = server.snapshot();
  for (int round = 0; round < 2; ++round) {
    shell.require({"SET", "text", "new"});
    shell.require({"SET", "extra", "new"});
    shell.require({"HSET", "hash", "field", "new"});
    shell.require({"ZADD", "set", "2", "member"});
    shell.require({"XADD", "stream", "2-1", "field", "new"});
    server.restore(snapshot);
    CHECK(server.keyCount() == 4);
    CHECK(shell.call({"GET", "text"}).text() == "old");
    CHECK(shell.call({"HGET", "hash", "field"}).text() == "old");
    CHECK(shell.call({"ZSCORE", "set", "member"}).text() == "1");
    CHECK(shell.call({"XLEN", "stream"}).integer() == 1);
  }
  server.advanceClock(61s);
  CHECK(server.keyCount() == 3);
}

TEST_CASE("the request log says who sent what, without passwords") {
  Server server({.nodes = 2, .password = "secret"});
  Shell shell(server.address(1));
  shell.call({"hello", "3", "AUTH", "default", "secret"});
  shell.require({"auth", "secret"});
  shell.require({"get", "Key"});
  ask(server, 0, {"AUTH", "default", "secret"});

  const auto requests = server.requests();
  REQUIRE(requests.size() == 4);
  CHECK(requests[0].words == Command{"HELLO"});
  CHECK(requests[1].words == Command{"AUTH"});
  CHECK(requests[2].words == Command{"GET", "Key"});
  CHECK(requests[3].words == Command{"AUTH"});
  CHECK(requests[2].node == 1);
  CHECK(requests[2].connection == requests[1].connection);
  CHECK(requests[3].connection != requests[1].connection);
  server.clearRequests();
  CHECK(server.requests().empty());

  const Server quiet({.log_requests = false});
  ask(quiet, 0, {"PING"});
  CHECK(quiet.requests().empty());
}

TEST_CASE("the request log is bounded by count and by size") {
  Server server;
  std::string pings;
  for (int count = 0; count < 100'500; ++count) pings += "PING\r\n";
  CHECK(sendUntilClosed(server, pings + "QUIT\r\n").size() == 100'500 * 7 + 5);
  CHECK(server.requests().size() == 100'000);
  CHECK(server.requests().back().words == Command{"QUIT"});

  const Command large{"SET", "key", std::string(std::size_t{24} << 20U, 'x')};
  for (int count = 0; count < 3; ++count) ask(server, 0, large);
  CHECK(server.requests().size() == 2);
}

TEST_CASE("a blocked XREAD wakes on a script's XADD at another node") {
  Server server({.nodes = 2});
  Shell reader(server.address(0));
  reader.sendBytes("XREAD BLOCK 0 STREAMS log $\r\nPING\r\n");
  REQUIRE(eventually([&] { return server.requests().size() == 1; }));
  ask(server, 1, {"XADD", "other", "1-1", "field", "unrelated"});
  ask(server, 1, {"EVAL", "return redis.call('XADD', 'log', '5-1', 'field', 'news')", "0"});
  CHECK(contains(reader.receive().bytes(), "news"));
  CHECK(reader.receive().text() == "PONG");
}

TEST_CASE("a client that leaves while blocked is forgotten") {
  const Server server;
  Shell(server.address(0)).send({"XREAD", "BLOCK", "0", "STREAMS", "log", "$"});
  CHECK(eventually([&] { return server.requests().size() == 1 && server.connections(0) == 0; }));
}

TEST_CASE("each node caches its own scripts until flushScripts") {
  Server server({.nodes = 2});
  const std::string digest = ask(server, 0, {"SCRIPT", "LOAD", "return 7"}).text();
  CHECK(ask(server, 0, {"EVALSHA", digest, "0"}).integer() == 7);
  CHECK(ask(server, 1, {"EVALSHA", digest, "0"}).frame().errorWord() == "NOSCRIPT");
  server.flushScripts();
  CHECK(ask(server, 0, {"EVALSHA", digest, "0"}).frame().errorWord() == "NOSCRIPT");
}

TEST_CASE("a script that would never end fails, and the node goes on") {
  const std::string script =
      GENERATE("while true do end", "while true do pcall(function() while true do end end) end",
               "local reply = {} reply[1] = reply return reply", "local function f() f() end f()");
  const Server server({.script_timeout = 20ms});
  CHECK(ask(server, 0, {"EVAL", script, "0"}).frame().errorWord() == "ERR");
  CHECK(ask(server, 0, {"EVAL", "return 1", "0"}).integer() == 1);
}

TEST_CASE("a malformed request is answered with an error and a close") {
  const std::string bytes = GENERATE("*1\r\n:1\r\n", "*x\r\n", "*1\r\n$999999999999\r\n",
                                     "*1\r\n$1\r\nabc\r\n", "*1\r\n$-1\r\n");
  const Server server;
  CHECK(sendUntilClosed(server, "PING\r\n" + bytes).starts_with("+PONG\r\n-ERR Protocol error"));
}

TEST_CASE("a request may arrive a byte at a time") {
  const Server server;
  Shell shell(server.address(0));
  for (const char byte : std::string_view("\r\n*0\r\n*2\r\n$4\r\nECHO\r\n$2\r\n\r\n\r\n")) {
    shell.sendBytes({&byte, 1});
    ask(server, 0, {"PING"});  // Lets the node read the byte by itself.
  }
  CHECK(shell.receive().text() == "\r\n");
}

TEST_CASE("large sorted sets and streams cost little per element") {
  // Any linear step would make billions of them, and run into the script's timeout.
  const Server server;
  const char* script = R"(
    local size = 50000
    for i = 1, size do
      redis.call('ZADD', 'set', -i, i)
      redis.call('XADD', 'stream', i, 'field', i)
    end
    local sum = 0
    for i = 1, size do
      sum = sum + redis.call('ZCOUNT', 'set', '-inf', '+inf')
                + #redis.call('ZRANGE', 'set', '-inf', '+inf', 'BYSCORE', 'LIMIT', size - i, 1)
                + #redis.call('XRANGE', 'stream', i, '+', 'COUNT', 1)
    end
    return sum)";
  CHECK(ask(server, 0, {"EVAL", script, "0"}).integer() == 50'000LL * 50'002);
}

}  // namespace
}  // namespace lanyard::test
