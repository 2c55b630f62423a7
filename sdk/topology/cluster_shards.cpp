#include "topology/cluster_shards.hpp"

#include <algorithm>
#include <map>

namespace lanyard::topology {

unsigned ClusterShard::countCopies(const ClusterMap& map, unsigned online_replicas) {
  const auto failed = static_cast<unsigned>(std::ranges::count_if(
      others, [&](const std::string& id) { return map.members.at(id).failed; }));
  const auto members = static_cast<unsigned>(others.size()) + 1;
  // A frozen replica is both online and failed, hence the cap.
  most_copies_seen = std::max(most_copies_seen, std::min(1 + online_replicas + failed, members));
  // The primary may know of a replica before the member that gave the map does.
  return std::max(std::min(most_copies_seen, members), 1 + online_replicas);
}

std::vector<ClusterShard> groupIntoShards(const ClusterMap& map,
                                          const std::vector<ClusterShard>& before) {
  std::vector<ClusterShard> shards;
  std::map<std::string, std::size_t> shard_of_primary;
  const auto add = [&](const std::string& primary) {
    if (shard_of_primary.emplace(primary, shards.size()).second) shards.push_back({primary, {}});
  };
  for (const std::string& owner : map.owners) add(owner);
  for (ClusterShard& shard : shards) shard.has_slots = true;
  for (const auto& [id, member] : map.members) {
    if (member.primary_id.empty() && !member.failed) add(id);
  }

  std::set<std::string> unplaced;
  for (const auto& [id, member] : map.members) {
    if (shard_of_primary.contains(id)) continue;
    const auto shard = shard_of_primary.find(member.primary_id);
    (shard == shard_of_primary.end() ? unplaced : shards[shard->second].others).insert(id);
  }

  for (ClusterShard& shard : shards) {
    const auto earlier = std::ranges::find_if(before, [&](const ClusterShard& candidate) {
      return candidate.primary == shard.primary || candidate.others.contains(shard.primary);
    });
    if (earlier == before.end() || !earlier->has_slots) {
      // A replica that is not in step may have died too recently to be marked as failed.
      shard.most_copies_seen = static_cast<unsigned>(shard.others.size()) + 1;
      continue;
    }
    shard.most_copies_seen = earlier->most_copies_seen;
    shard.others.insert(unplaced.extract(earlier->primary));
    for (const std::string& id : earlier->others) shard.others.insert(unplaced.extract(id));
  }
  return shards;
}

}  // namespace lanyard::topology
