#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "node/node.hpp"
#include "topology/slot.hpp"

namespace lanyard::topology {

/// The nodes that hold one part of the data.
struct Shard {
  /// Who takes its calls: the primary, or every front. None while there is a conflict.
  std::vector<node::Node*> servers;
  /// Who is asked to agree on a read while no server is usable.
  std::vector<node::Node*> witnesses;
  /// So many witnesses are sure to include one that has each confirmed write. 0 if none are.
  std::size_t witnesses_needed = 0;

  /// A usable server, or null. Each value of `spread` sticks to one for as long as it can.
  [[nodiscard]] node::Node* pickServer(std::size_t spread) const;
  /// All the usable witnesses, or none if they are too few.
  [[nodiscard]] std::vector<node::Node*> pickWitnesses() const;
};

/// The replicas that must hold a write for a majority of `copies` to have it.
constexpr unsigned confirmingReplicas(unsigned copies) {
  return copies / 2;
}

/// A Shard of one primary, which may be null, and the other nodes that hold its data.
Shard replicatedShard(node::Node* primary, std::vector<node::Node*> others, unsigned copies);

/// Maps a slot to its candidate nodes. Each topology fills it in its own way.
struct RoutingTable {
  std::vector<Shard> shards;
  /// Empty when the first shard has every slot.
  std::vector<std::uint16_t> shard_of_slot;
  /// One script may touch any keys. Not so in a Cluster, nor behind fronts, which may be of one.
  bool one_key_space = false;
  /// Why the nodes do not form one store, if they do not.
  std::optional<Error> conflict;
  /// Why there are no shards though nodes answer.
  std::optional<Error> obstacle;

  /// An empty shard if nobody has the slot.
  [[nodiscard]] const Shard& shardOf(Slot slot) const;
};

}  // namespace lanyard::topology
