#pragma once

#include <set>
#include <string>
#include <vector>

#include "topology/cluster_map.hpp"

namespace lanyard::topology {

/// A primary and the members that hold, or last held, its data.
struct ClusterShard {
  /// Every member counts, except one that was seen to join a working shard and is still taking its
  /// first copy. The count falls only when a member leaves the shard.
  unsigned countCopies(const ClusterMap& map, unsigned online_replicas);

  std::string primary;
  std::set<std::string> others;
  unsigned most_copies_seen = 1;
  bool has_slots = false;
};

/// The map's owners in their order, then the working primaries that have no slots yet. A Cluster
/// forgets which shard a failed primary came from, so that is carried over from `before`.
std::vector<ClusterShard> groupIntoShards(const ClusterMap& map,
                                          const std::vector<ClusterShard>& before);

}  // namespace lanyard::topology
