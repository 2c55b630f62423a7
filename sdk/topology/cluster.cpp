#include "topology/cluster.hpp"

#include <algorithm>

#include "node/refusal.hpp"

namespace lanyard::topology {
namespace {

using namespace std::chrono_literals;
using node::Node;

// After this another member is asked, rather than wait for this one to count as stalled.
constexpr auto patience_for_map = 100ms;
// A member that has just come back has yet to hear what happened without it.
constexpr auto distrust_after_failure = 5s;
// Gossip has spread by then, so a map that still looks older is the true one.
constexpr auto gossip_time = 1s;

Result<ClusterMap> readMap(const Node& node, resp::Frame slots, resp::Frame nodes) {
  for (const resp::Frame reply : {slots, nodes}) {
    if (reply.is(resp::Type::error)) return node::describeRefusal(reply);
  }
  return ClusterMap::parse(slots, nodes.text(), node.address().host);
}

}  // namespace

void Cluster::askForMap(Node& node, const std::function<bool(std::string_view)>& wanted,
                        const std::function<void(std::optional<ClusterMap>)>& then) {
  node.ask({"CLUSTER", "SLOTS"}, [=, &node](const Result<resp::Frame>& first) {
    if (!first.ok() || !wanted(first->bytes())) return then(std::nullopt);
    node.ask({"CLUSTER", "NODES"},
             [&node, then, slots = std::string(first->bytes())](const Result<resp::Frame>& second) {
               if (!second.ok()) return then(std::nullopt);
               auto map = readMap(node, resp::Frame(slots), *second);
               if (map.ok()) return then(*std::move(map));
               node.recordFailure(map.error());
               then(std::nullopt);
             });
  });
}

void Cluster::refresh(Instant now) {
  if (asked_at_ && now - *asked_at_ < patience_for_map) return;
  Node* const informant = pickInformant(now);
  if (informant == nullptr) return;
  asked_at_ = now;
  if (now - replies_since_ >= gossip_time) {
    replies_since_ = now;
    slots_replies_.clear();
  }
  // During an election this runs many times a second, and the slots seldom have changed.
  const auto is_news = [this](std::string_view slots) {
    return slots_replies_.emplace(slots).second;
  };
  askForMap(*informant, is_news,
            [this, informant, question = ++questions_](std::optional<ClusterMap> map) {
              if (!informant->usable()) slots_replies_.clear();
              if (question == questions_) asked_at_.reset();
              // A slow answer is still taken, or a distant Cluster would never be mapped.
              if (map) adopt(*std::move(map));
            });
}

Node* Cluster::pickInformant(Instant now) {
  std::vector<Node*> nodes = roster().nodes();
  std::erase_if(nodes, [](const Node* node) {
    const auto& report = node->report();
    return !node->usable() || !report || !report->in_cluster;
  });
  const auto prefer = [&nodes](const auto& better) {
    if (std::ranges::any_of(nodes, better)) std::erase_if(nodes, std::not_fn(better));
  };
  if (!last_map_was_empty_) prefer([&](Node* node) { return insiders_.contains(node->address()); });
  prefer([&](Node* node) { return node->silence(now) < patience_for_map; });
  prefer([&](Node* node) {
    return node->failures() == 0 || now - node->failedAt() > distrust_after_failure;
  });
  // The replicas of a sick primary hear of its successor first, and asking them spares the rest.
  prefer([&](Node* node) {
    const Node* const primary = primaryOf(*node);
    return primary != nullptr && (!primary->usable() || primary->silence(now) > patience_for_map);
  });
  return nodes.empty() ? nullptr : nodes[questions_ % nodes.size()];
}

const Node* Cluster::primaryOf(const Node& replica) const {
  for (const auto& [id, member] : map_.members) {
    if (member.address != replica.address()) continue;
    const auto primary = map_.members.find(member.primary_id);
    if (primary == map_.members.end()) continue;
    if (const auto& address = primary->second.address) return roster().find(*address);
  }
  return nullptr;
}

void Cluster::adopt(ClusterMap map) {
  last_map_was_empty_ = map.owners.empty();
  const Instant now = Clock::now();
  if (map.owners.empty()) return;
  if (!map_.owners.empty() && (map.olderThan(map_) || !map.sharesMemberWith(map_))) {
    if (!suspect_since_) suspect_since_ = now;
    if (now - *suspect_since_ < gossip_time) return;
  }

  suspect_since_.reset();
  map_ = std::move(map);
  shards_ = groupIntoShards(map_, shards_);
  roster().noteChange();
}

void Cluster::arrange(RoutingTable& table) {
  table = {};
  if (map_.owners.empty()) {
    table.obstacle.emplace(ErrorCode::unavailable, "the Cluster has no slots assigned");
    if (questions_ == 0) refresh(Clock::now());
    return;
  }
  insiders_.clear();
  for (ClusterShard& shard : shards_) table.shards.push_back(staff(shard));
  table.shards.resize(map_.owners.size());
  table.shard_of_slot = map_.owner_of_slot;
  arrangeOutsiders(table);
}

Shard Cluster::staff(ClusterShard& shard) {
  const auto node_of = [this](const std::string& id) -> Node* {
    const auto& address = map_.members.at(id).address;
    // A member that was replaced can linger in the map with its successor's address.
    return address && insiders_.insert(*address).second ? &roster().obtain(*address) : nullptr;
  };
  Node* const primary = node_of(shard.primary);
  std::vector<Node*> others;
  for (const std::string& id : shard.others) {
    if (Node* const node = node_of(id)) others.push_back(node);
  }

  const auto* const report =
      primary != nullptr && primary->report() ? &*primary->report() : nullptr;
  const unsigned counted = shard.countCopies(map_, report != nullptr ? report->online_replicas : 0);
  const unsigned copies = options().copies != 0 ? options().copies : counted;
  if (primary != nullptr) primary->assign({NodeRole::primary, confirmingReplicas(copies)});
  // A redirect may bring writes to a replica before the map says that it has been promoted.
  for (Node* node : others) node->assign({NodeRole::replica, confirmingReplicas(copies)});
  return replicatedShard(primary, std::move(others), copies);
}

void Cluster::arrangeOutsiders(RoutingTable& table) {
  for (Node* node : roster().nodes()) {
    const Address& address = node->address();
    if (insiders_.contains(address) || !node->usable()) outsiders_.erase(address);
    if (insiders_.contains(address)) continue;
    // Seeds are kept: when every member's address changes, their names are the way back.
    if (roster().originOf(*node) != Origin::listed) {
      outsiders_.erase(address);
      roster().retire(*node);
      continue;
    }
    const auto& report = node->report();
    if (!node->usable() || !report) continue;

    const auto [outsider, is_new] = outsiders_.emplace(address, Outsider::being_asked);
    if (!report->in_cluster) {
      outsider->second = Outsider::foreign;
    } else if (is_new) {
      vet(*node);
    }
    if (outsider->second == Outsider::harmless) {
      // It may be given a slot, and be redirected to, before the map has it.
      const unsigned copies =
          options().copies != 0 ? options().copies : 1 + report->online_replicas;
      node->assign(
          {report->primary ? NodeRole::primary : NodeRole::replica, confirmingReplicas(copies)});
    } else if (outsider->second == Outsider::foreign && !insiders_.empty()) {
      table.conflict.emplace(
          ErrorCode::conflict,
          address.toString() + " is not in the same Cluster as " + insiders_.begin()->toString());
    }
  }
}

void Cluster::vet(Node& outsider) {
  const auto always = [](std::string_view) { return true; };
  askForMap(outsider, always, [this, address = outsider.address()](std::optional<ClusterMap> map) {
    if (!map) {
      outsiders_.erase(address);
    } else {
      const bool foreign = !map->owners.empty() && !map->sharesMemberWith(map_);
      outsiders_[address] = foreign ? Outsider::foreign : Outsider::harmless;
    }
    roster().noteChange();
  });
}

}  // namespace lanyard::topology
