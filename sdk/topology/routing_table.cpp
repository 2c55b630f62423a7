#include "topology/routing_table.hpp"

#include <algorithm>
#include <iterator>

namespace lanyard::topology {

node::Node* Shard::pickServer(std::size_t spread) const {
  if (servers.size() == 1) return servers.front()->usable() ? servers.front() : nullptr;
  auto usable = static_cast<std::size_t>(std::ranges::count_if(servers, &node::Node::usable));
  if (usable == 0) return nullptr;
  if (node::Node* const usual = servers[spread % servers.size()]; usual->usable()) return usual;
  // A failed server's share goes to all the others, not to its neighbour.
  std::size_t skip = spread / servers.size() % usable;
  return *std::ranges::find_if(
      servers, [&](const node::Node* server) { return server->usable() && skip-- == 0; });
}

std::vector<node::Node*> Shard::pickWitnesses() const {
  std::vector<node::Node*> usable;
  std::ranges::copy_if(witnesses, std::back_inserter(usable), &node::Node::usable);
  if (witnesses_needed == 0 || usable.size() < witnesses_needed) usable.clear();
  return usable;
}

Shard replicatedShard(node::Node* primary, std::vector<node::Node*> others, unsigned copies) {
  Shard shard;
  if (primary != nullptr) shard.servers = {primary};
  shard.witnesses = std::move(others);
  if (const unsigned confirming = confirmingReplicas(copies); confirming > 0) {
    const std::size_t replicas = std::max<std::size_t>(shard.witnesses.size(), copies - 1);
    shard.witnesses_needed = replicas - confirming + 1;
  }
  return shard;
}

const Shard& RoutingTable::shardOf(Slot slot) const {
  static const Shard nobody;
  const std::size_t index = shard_of_slot.empty() ? 0 : shard_of_slot[slot];
  return index < shards.size() ? shards[index] : nobody;
}

}  // namespace lanyard::topology
