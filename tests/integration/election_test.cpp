#include "membership/election.hpp"

#include "support/catch.hpp"
#include "support/clients.hpp"

#if LANYARD_WITH_ZOOKEEPER

#include "integration/zookeeper_fixture.hpp"
#include "support/relay.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

struct Candidates {
  [[nodiscard]] Options optionsAt(const Address& address, std::chrono::milliseconds session) const {
    Options options;
    options.election = address.toString() + path;
    options.zookeeper_session = session;
    return options;
  }

  /// Returns once the candidate is in line.
  [[nodiscard]] std::unique_ptr<Election> join(const Address& address,
                                               std::chrono::milliseconds session = 40s) const {
    const auto before = tree.children(path).size();
    auto election = *zooKeeperElection(optionsAt(address, session));
    REQUIRE(eventually([&] { return tree.children(path).size() > before; }));
    return election;
  }

  static bool comesToLead(const std::unique_ptr<Election>& election) {
    return eventually([&] { return election->leading(); });
  }

  std::string path = "/apps/publishers";
  stack::ZooKeeperServer server;
  Relay relay{server.address()};
  Tree tree{server};
};

TEST_CASE_METHOD(Candidates, "candidates lead in the order in which they joined") {
  tree.put(path + "/notes_0");
  std::vector<std::unique_ptr<Election>> line(6);
  for (auto& candidate : line) candidate = join(server.address());
  REQUIRE(comesToLead(line[0]));
  // One watch each, and none on the list or on the last in line.
  REQUIRE(
      eventually([&] { return contains(server.ask("wchs"), "6 connections watching 5 paths"); }));
  CHECK(contains(server.ask("mntr"), "zk_watch_count\t6\n"));

  line.erase(line.begin() + 1);
  for (; !line.empty(); line.erase(line.begin())) {
    REQUIRE(comesToLead(line.front()));
    CHECK(std::ranges::count_if(line, &Election::leading) == 1);
  }
  CHECK(tree.children(path) == std::vector<std::string>{"notes_0"});
}

TEST_CASE_METHOD(Candidates, "a leader whose node is deleted goes to the back of the line") {
  const auto first = join(server.address());
  const std::string node = tree.children(path).front();
  auto second = join(server.address());
  REQUIRE(comesToLead(first));
  tree.remove(path + '/' + node);
  REQUIRE(eventually([&] { return second->leading() && !first->leading(); }));
  second.reset();
  REQUIRE(comesToLead(first));
}

TEST_CASE_METHOD(Candidates, "a candidate does not queue behind a node whose creation it missed") {
  tree.put(path);
  relay.dropNextReply("candidate-");
  const auto election = join(relay.address());
  REQUIRE(comesToLead(election));
  CHECK(relay.droppedReplies() == 1);
  const auto nodes = tree.children(path);
  REQUIRE(nodes.size() == 1);
  CHECK(nodes.front().ends_with("_0000000000"));
}

TEST_CASE_METHOD(Candidates, "a leader steps down when its link breaks, not when it expires") {
  const auto leader = join(relay.address());
  const auto next = join(server.address());
  REQUIRE(comesToLead(leader));
  relay.freeze();
  relay.cut();
  REQUIRE(eventually([&] { return !leader->leading(); }));
  CHECK(tree.children(path).size() == 2);
  relay.thaw();
  REQUIRE(comesToLead(leader));
  CHECK_FALSE(next->leading());
}

TEST_CASE_METHOD(Candidates, "a candidate that is cut off for a session leads until it is back") {
  const auto cut_off = join(relay.address(), 2s);
  auto next = join(server.address());
  REQUIRE(comesToLead(cut_off));
  const auto start = Clock::now();
  relay.freeze();
  REQUIRE(eventually([&] { return !cut_off->leading(); }));
  REQUIRE(comesToLead(next));
  REQUIRE(comesToLead(cut_off));
  CHECK(Clock::now() - start >= 2s);

  relay.cut();
  relay.thaw();
  REQUIRE(eventually([&] { return !cut_off->leading(); }));
  next.reset();
  REQUIRE(comesToLead(cut_off));
}

TEST_CASE("a candidate leads if ZooKeeper is down from the start") {
  const stack::Port nobody;
  Options options;
  options.election = nobody.address().toString() + "/publishers";
  options.zookeeper_session = 1s;
  const auto start = Clock::now();
  const auto election = *zooKeeperElection(options);
  REQUIRE(Candidates::comesToLead(election));
  CHECK(Clock::now() - start >= 1s);
}

}  // namespace
}  // namespace lanyard::test

#endif

TEST_CASE("an election needs a path") {
  lanyard::Options options;
  options.election = "127.0.0.1:1";
  const auto election = lanyard::zooKeeperElection(options);
  REQUIRE(lanyard::test::codeOf(election) == lanyard::ErrorCode::invalid_option);
  CHECK(lanyard::test::contains(election.error().message, "election"));
}
