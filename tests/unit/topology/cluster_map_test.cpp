#include "topology/cluster_map.hpp"

#include "resp/writer.hpp"
#include "support/catch.hpp"
#include "topology/cluster_shards.hpp"

namespace lanyard::topology {
namespace {

using Ids = std::set<std::string>;

/// Members are named by a letter, and `a` has port 7001.
std::uint16_t portOf(char id) {
  return static_cast<std::uint16_t>(7001 + id - 'a');
}

/// A line of CLUSTER NODES.
std::string member(char id, const std::string& flags, char primary = '-', int epoch = 1,
                   const std::string& ip = "10.0.0.1", const std::string& hostname = {}) {
  return std::string{id, ' '} + ip + ':' + std::to_string(portOf(id)) + "@17000," + hostname + ' ' +
         flags + ' ' + primary + " 0 0 " + std::to_string(epoch) + " connected\n";
}

struct Range {
  int first;
  int last;
  char owner;
  std::optional<std::string> host = "10.0.0.1";
};

Result<ClusterMap> parse(const std::vector<Range>& ranges, const std::string& nodes) {
  const auto integer = [](int number) { return ':' + std::to_string(number) + "\r\n"; };
  std::string slots;
  resp::appendArray(slots, ranges.size());
  for (const auto& [first, last, owner, host] : ranges) {
    slots += "*3\r\n" + integer(first) + integer(last) + "*3\r\n";
    host ? resp::appendBulk(slots, *host) : void(slots += "$-1\r\n");
    slots += integer(portOf(owner));
    resp::appendBulk(slots, std::string{owner});
  }
  return ClusterMap::parse(resp::Frame(slots), nodes, "asked");
}

ClusterMap ownedBy(char owner, const std::string& nodes) {
  return *parse({{0, 16'383, owner}}, nodes);
}

const std::string three_copies =
    member('a', "myself,master") + member('b', "slave", 'a') + member('c', "slave", 'a');

TEST_CASE("a map gives each slot its owner, and knows the members that have none") {
  const ClusterMap map = *parse({{0, 9, 'a'}, {10, 10, 'b'}, {12, 16'383, 'a'}},
                                member('a', "master") + member('b', "master,nofailover") +
                                    member('c', "slave,fail?", 'b') + member('d', "handshake") +
                                    member('e', "master,fail,noaddr"));
  CHECK(map.owners == std::vector<std::string>{"a", "b"});
  CHECK(map.owner_of_slot[9] == 0);
  CHECK(map.owner_of_slot[10] == 1);
  CHECK(map.owner_of_slot[11] == ClusterMap::no_owner);
  CHECK(map.owner_of_slot[16'383] == 0);
  CHECK_FALSE(map.members.at("b").failed);
  CHECK(map.members.at("c").failed);
  CHECK(map.members.at("c").primary_id == "b");
  CHECK_FALSE(map.members.contains("d"));
  CHECK_FALSE(map.members.at("e").address);
}

TEST_CASE("a member that CLUSTER SLOTS leaves out is named in the same way as the rest") {
  const auto hostOfReplica = [](const std::optional<std::string>& owner, const std::string& ip) {
    const ClusterMap map =
        *parse({{0, 0, 'a', owner}}, member('a', "master", '-', 1, ip, "a.test") +
                                         member('b', "slave", 'a', 1, ip, "b.test"));
    CHECK(map.members.at("a").address == Address{owner.value_or("asked"), 7001});
    return map.members.at("b").address.value().host;
  };
  CHECK(hostOfReplica("10.0.0.1", "10.0.0.1") == "10.0.0.1");
  CHECK(hostOfReplica("fd00::1", "fd00::1") == "fd00::1");
  CHECK(hostOfReplica("a.test", "10.0.0.1") == "b.test");
  CHECK(hostOfReplica(std::nullopt, "10.0.0.1") == "asked");
}

TEST_CASE("a malformed map is refused") {
  for (const Range& range : {Range{-1, 0, 'a'}, Range{5, 4, 'a'}, Range{0, 16'384, 'a'}}) {
    CHECK(parse({range}, three_copies).error().code == ErrorCode::protocol);
  }
  CHECK_FALSE(parse({{0, 0, 'a'}}, "not a list of nodes").ok());
  for (const char* slots : {"+OK\r\n", "*1\r\n:0\r\n", "*1\r\n*3\r\n:0\r\n:1\r\n*0\r\n"}) {
    CHECK_FALSE(ClusterMap::parse(resp::Frame(slots), three_copies, "asked").ok());
  }
}

TEST_CASE("a map from before an election is older, and one of another Cluster is unrelated") {
  const ClusterMap before = ownedBy('a', three_copies);
  const ClusterMap after = ownedBy('b', member('a', "master,fail") + member('b', "master", '-', 2));
  CHECK(before.olderThan(after));
  CHECK_FALSE(after.olderThan(before));
  CHECK_FALSE(before.olderThan(before));
  CHECK(before.sharesMemberWith(after));
  CHECK_FALSE(before.sharesMemberWith(ownedBy('x', member('x', "master"))));
}

TEST_CASE("a redirect names its target in any of the servers' ways") {
  CHECK(redirectTarget("MOVED 1 10.0.0.2:7002", "asked") == Address{"10.0.0.2", 7002});
  CHECK(redirectTarget("ASK 1 b.test:7002", "asked") == Address{"b.test", 7002});
  CHECK(redirectTarget("MOVED 1 fd00::2:7002", "asked") == Address{"fd00::2", 7002});
  CHECK(redirectTarget("MOVED 1 :7002", "::1") == Address{"::1", 7002});
  for (const char* error : {"MOVED 1 ?:7002", "MOVED 1", "MOVED 1 b.test", "ASK 1 b.test:0"}) {
    CHECK_FALSE(redirectTarget(error, "asked"));
  }
}

TEST_CASE("a failed primary stays a copy of its shard until it is forgotten") {
  auto shards = groupIntoShards(ownedBy('a', three_copies), {});
  const std::string survivors = member('b', "master", '-', 2) + member('c', "slave", 'a');
  ClusterMap map = ownedBy('b', member('a', "master,fail") + survivors);
  shards = groupIntoShards(map, shards);
  REQUIRE(shards.size() == 1);
  CHECK(shards[0].primary == "b");
  CHECK(shards[0].others == Ids{"a", "c"});
  CHECK(shards[0].countCopies(map, 0) == 3);

  map = ownedBy('b', survivors);
  CHECK(groupIntoShards(map, shards)[0].countCopies(map, 1) == 2);
}

TEST_CASE("replicas that are out of step count, unless they were seen to join a working shard") {
  const ClusterMap full = ownedBy('a', three_copies);
  CHECK(groupIntoShards(full, {})[0].countCopies(full, 0) == 3);

  const auto empty_shard =
      groupIntoShards(ownedBy('x', member('x', "master") + member('a', "master")), {});
  REQUIRE(empty_shard.size() == 2);
  CHECK(groupIntoShards(full, empty_shard)[0].countCopies(full, 0) == 3);

  auto grown = groupIntoShards(full, groupIntoShards(ownedBy('a', member('a', "master")), {}));
  CHECK(grown[0].countCopies(full, 0) == 1);
  CHECK(grown[0].countCopies(full, 2) == 3);
  CHECK(grown[0].countCopies(full, 0) == 3);
}

}  // namespace
}  // namespace lanyard::topology
