#include <set>

#include "node/health.hpp"
#include "node/pipeline.hpp"
#include "node/refusal.hpp"
#include "node/report.hpp"
#include "support/catch.hpp"

namespace lanyard::node {
namespace {

using namespace std::chrono_literals;
using test::contains;
using Lines = std::vector<std::string>;

TEST_CASE("Health counts the failures within its window") {
  Health health(3, 10s);
  for (const auto second : {0s, 6s, 11s}) health.recordFailure(Instant(second));
  CHECK(health.healthy());
  health.recordAnswer();
  health.recordFailure(Instant(12s));
  CHECK_FALSE(health.healthy());
  health.recordFailure(Instant(100s));
  CHECK_FALSE(health.healthy());

  health.recordAnswer();
  for (const auto second : {101s, 102s}) health.recordFailure(Instant(second));
  CHECK(health.healthy());
}

struct Wire : Pipeline::Sender {
  bool encode(const Ticket& ticket, std::string& bytes) override {
    if (unwanted.contains(ticket.request)) return false;
    bytes += "<" + std::to_string(ticket.request) + ">";
    return true;
  }
  void onReply(const Ticket& ticket, resp::Frame reply, bool guard_passed) override {
    replies.push_back(std::to_string(ticket.request) + (guard_passed ? "=" : "?") +
                      std::string(reply.text()));
  }
  std::string send(std::initializer_list<Ticket> tickets, const Guard& guard = {}) {
    for (const Ticket& ticket : tickets) pipeline.enqueue(ticket);
    std::string out;
    pipeline.send(guard, out);
    return out;
  }

  std::set<std::uint64_t> unwanted;
  Lines replies;
  Pipeline pipeline{*this};
};

TEST_CASE("Pipeline pairs replies however their bytes are cut") {
  const std::string_view bytes = "$4\r\na\r\nb\r\n+OK\r\n-ERR no\r\n$0\r\n\r\n:1\r\n";
  for (std::size_t first = 0; first <= bytes.size(); ++first) {
    for (std::size_t second = first; second <= bytes.size(); ++second) {
      Wire wire;
      wire.send({{1}, {.request = 2, .asking = true}});
      wire.send({{3}}, {.replicas = 1});
      REQUIRE_FALSE(wire.pipeline.receive(bytes.substr(0, first)));
      REQUIRE_FALSE(wire.pipeline.receive(bytes.substr(first, second - first)));
      REQUIRE_FALSE(wire.pipeline.receive(bytes.substr(second)));
      REQUIRE(wire.replies == Lines{"1=a\r\nb", "2=ERR no", "3="});
      REQUIRE(wire.pipeline.idle());
    }
  }
}

TEST_CASE("Pipeline holds replies until their guard has answered") {
  Wire wire;
  const Guard wait{.replicas = 2, .patience = 50ms};
  CHECK(wire.send({{1}, {2}}, wait) == "<1><2>*3\r\n$4\r\nWAIT\r\n$1\r\n2\r\n$2\r\n50\r\n");
  CHECK(wire.send({{3}}, wait).empty());
  CHECK_FALSE(wire.pipeline.receive("+a\r\n+b\r\n"));
  CHECK(wire.replies.empty());
  CHECK_FALSE(wire.pipeline.receive(":1\r\n"));
  CHECK(wire.send({}, {.primary = true}) == "<3>*1\r\n$4\r\nROLE\r\n");
  wire.send({{4}}, {.primary = true});
  CHECK_FALSE(wire.pipeline.receive("+c\r\n*1\r\n$6\r\nmaster\r\n+d\r\n*1\r\n$5\r\nslave\r\n"));
  CHECK(wire.replies == Lines{"1?a", "2?b", "3=c", "4?d"});
}

TEST_CASE("Pipeline sends nothing for an unwanted ticket, or before its greeting is accepted") {
  Wire wire;
  wire.unwanted = {1};
  CHECK(wire.send({{.request = 1, .asking = true}}, {.replicas = 1}).empty());
  CHECK(wire.pipeline.receive("+OK\r\n").value().code == ErrorCode::protocol);
  wire.pipeline.abandon();

  std::string out;
  wire.pipeline.greet({"AUTH", "PING"}, out);
  CHECK_FALSE(wire.pipeline.receive("+OK\r\n"));
  CHECK(wire.send({{2}}).empty());
  CHECK_FALSE(wire.pipeline.receive("+PONG\r\n"));
  CHECK(wire.send({}) == "<2>");
}

TEST_CASE("Pipeline abandons its tickets in order, and starts afresh") {
  Wire wire;
  wire.send({{1}, {2}}, {.replicas = 1});
  wire.send({{3}});
  CHECK_FALSE(wire.pipeline.receive("+held\r\n$9\r\nhalf"));
  std::vector<std::uint64_t> lost;
  for (const Ticket& ticket : wire.pipeline.abandon()) lost.push_back(ticket.request);
  CHECK(lost == std::vector<std::uint64_t>{1, 2, 3});
  CHECK(wire.send({{4}}) == "<4>");
  CHECK_FALSE(wire.pipeline.receive("+new\r\n"));
  CHECK(wire.replies == Lines{"4=new"});
}

/// A later line overrides an earlier one.
Result<Report> reportWith(const std::string& lines) {
  return Report::parse(
      "# Server\r\nredis_version:7.0.15\r\nrun_id:abc\r\nserver_time_usec:42\r\n"
      "aof_enabled:1\r\nrole:master\r\n" +
      lines);
}

TEST_CASE("Report reads a node's role and peers") {
  const Report primary = *reportWith(
      "slave0:ip=::1,port=7001,state=online\r\nslave1:ip=b,port=7002,state=wait_bgsave\r\n"
      "slave2:ip=c,port=0,state=online\r\n");
  CHECK(primary.primary);
  CHECK(primary.run_id == "abc");
  CHECK(primary.time == 42us);
  CHECK(primary.online_replicas == 1);
  CHECK(primary.peers == std::vector<Address>{{"::1", 7001}, {"b", 7002}});

  const std::string replica = "role:slave\nmaster_host:a\nmaster_port:7000\n";
  CHECK(reportWith(replica)->peers == std::vector<Address>{{"a", 7000}});
  CHECK_FALSE(reportWith(replica)->replica_with_data);
  CHECK(reportWith(replica + "master_link_status:up")->replica_with_data);
}

TEST_CASE("Report finds what is unsafe or unsupported") {
  CHECK_FALSE(reportWith("maxmemory:0\nmaxmemory_policy:allkeys-lru")->hazard);
  CHECK_FALSE(reportWith("maxmemory:9\nmaxmemory_policy:noeviction")->hazard);
  CHECK(reportWith("maxmemory:9\nmaxmemory_policy:volatile-ttl")->hazard);
  CHECK(reportWith("aof_enabled:0")->hazard);
  CHECK_FALSE(reportWith("aof_enabled:0\nrole:slave\nmaster_link_status:down")->hazard);
  CHECK(reportWith("redis_version:6.2.1").error().code == ErrorCode::unsafe_store);
  CHECK(contains(reportWith("redis_mode:sentinel").error().message, "Sentinel"));
  CHECK(Report::parse("").error().code == ErrorCode::protocol);
}

TEST_CASE("describeRefusal classifies an error and drops its echoed arguments") {
  const auto describe = [](const std::string& text) {
    return describeRefusal(resp::Frame("-" + text + "\r\n"));
  };
  CHECK(describe("WRONGPASS no").code == ErrorCode::authentication);
  CHECK(describe("NOREPLICAS no").code == ErrorCode::too_few_copies);
  CHECK(describe("BUSY script").code == ErrorCode::unavailable);
  CHECK(describe("BUSYKEY exists").code == ErrorCode::store);
  CHECK(describe("ERR unknown \x1b, with args beginning with: 'secret'").message ==
        "it answered: ERR unknown \\x1b");
}

}  // namespace
}  // namespace lanyard::node
