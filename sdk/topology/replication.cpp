#include "topology/replication.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

namespace lanyard::topology {
namespace {

using node::Node;

bool claimsPrimary(const Node* node) {
  const auto& report = node->report();
  return report && report->primary;
}

std::vector<Address> peersOf(const Node& node) {
  const auto& report = node.report();
  return report ? report->peers : std::vector<Address>();
}

bool sameServer(const Node& one, const Node& other) {
  const auto& first = one.report();
  const auto& second = other.report();
  return &one == &other ||
         (first && second && !first->run_id.empty() && first->run_id == second->run_id);
}

/// One node for each server, though `localhost` and `127.0.0.1` may both name it.
std::vector<Node*> withoutAliases(const std::vector<Node*>& nodes) {
  std::vector<Node*> servers;
  std::map<std::string_view, std::size_t> place_of_run;
  for (Node* node : nodes) {
    if (const auto& report = node->report(); report && !report->run_id.empty()) {
      const auto [known, is_new] = place_of_run.emplace(report->run_id, servers.size());
      if (!is_new) {
        Node*& chosen = servers[known->second];
        if (!chosen->usable() && node->usable()) chosen = node;
        continue;
      }
    }
    servers.push_back(node);
  }
  return servers;
}

/// Or a frozen server would have to stall once under each of its names.
void doubtAliasesOfFailed(const std::vector<Node*>& nodes) {
  for (const Node* failed : nodes) {
    if (failed->usable() || !failed->healthy()) continue;
    for (Node* alias : nodes) {
      const bool unchecked = alias->usable() && alias->inspectedAt() < failed->failedAt();
      if (unchecked && sameServer(*alias, *failed)) alias->doubt();
    }
  }
}

/// A replaced server may stay in the URL for ever, and must not be waited for as a witness.
void leaveReplicasOf(const Node& primary, unsigned copies, std::vector<Node*>& servers) {
  std::erase_if(servers, [&](const Node* node) { return sameServer(*node, primary); });
  const auto& report = primary.report();
  if (!report) return;
  const std::size_t replicas = std::max(report->online_replicas, copies - 1);
  std::size_t spare = servers.size() - std::min(servers.size(), replicas);
  std::erase_if(servers, [&](const Node* node) {
    const bool gone = !node->healthy() && std::ranges::count(report->peers, node->address()) == 0;
    if (!gone || spare == 0) return false;
    --spare;
    return true;
  });
}

}  // namespace

void Replication::arrange(RoutingTable& table) {
  retireStrays();
  discoverPeers();

  const std::vector<Node*> nodes = roster().nodes();
  doubtAliasesOfFailed(nodes);
  std::vector<Node*> servers = withoutAliases(nodes);
  const std::vector<Node*> claimants = findClaimants(servers, table.conflict.has_value());
  if (claimants.size() == 1) {
    succeeded_.insert(primary_);
    succeeded_.erase(claimants.front()->address());
    primary_ = claimants.front()->address();
    countCopies(*claimants.front(), servers);
  }
  Node* primary = roster().find(primary_);
  if (primary != nullptr && !claimsPrimary(primary)) primary = nullptr;

  for (Node* node : nodes) {
    if (!node->report()) continue;
    // A primary that failed and has been succeeded must give up the calls that it holds.
    const bool succeeded = claimants.size() == 1 && !sameServer(*node, *claimants.front());
    node->assign({claimsPrimary(node) && !succeeded ? NodeRole::primary : NodeRole::replica,
                  confirmingReplicas(copies()), servers.size() > 1});
  }

  table.one_key_space = true;
  table.conflict.reset();
  if (claimants.size() > 1) {
    table.conflict.emplace(ErrorCode::conflict,
                           claimants[0]->address().toString() + " and " +
                               claimants[1]->address().toString() +
                               " both claim to be the primary, and may be two different stores"
                               " (for interchangeable fronts of one store, use topology=fronts)");
    table.shards = {Shard{{}, servers, servers.size()}};
    return;
  }
  if (primary != nullptr) leaveReplicasOf(*primary, copies(), servers);
  table.shards = {replicatedShard(primary, std::move(servers), copies())};
}

unsigned Replication::copies() const {
  return options().copies != 0 ? options().copies : most_copies_seen_;
}

std::vector<Node*> Replication::findClaimants(const std::vector<Node*>& servers, bool in_conflict) {
  std::erase_if(succeeded_, [this](const Address& address) {
    const Node* const node = roster().find(address);
    return node == nullptr || !claimsPrimary(node);
  });
  const auto has_majority = [this](const Node& node) {
    const auto& report = node.report();
    return report && report->online_replicas >= confirmingReplicas(copies());
  };
  // An old primary comes back still claiming the role, and Sentinel takes seconds to tell it. That
  // is no conflict if the copies are with its successor. The reverse is one: a node that has just
  // been promoted is about to be given them.
  const Node* current = roster().find(primary_);
  for (const Node* node : servers) {
    if (current != nullptr && !has_majority(*current) && node->usable() && claimsPrimary(node) &&
        has_majority(*node) && members_seen_.contains(node->address()) &&
        !succeeded_.contains(node->address())) {
      succeeded_.insert(std::exchange(primary_, node->address()));
      current = node;
    }
  }
  const auto deposed = [&](const Node& node) {
    return current != nullptr && has_majority(*current) && !has_majority(node) &&
           std::ranges::any_of(succeeded_, [&](const Address& address) {
             return sameServer(node, *roster().find(address));
           });
  };

  std::vector<Node*> claimants;
  std::ranges::copy_if(servers, std::back_inserter(claimants), [&](const Node* node) {
    // One dropped connection must not hand a conflict to the other side.
    const bool present = node->usable() || (in_conflict && node->healthy());
    return present && claimsPrimary(node) && !deposed(*node);
  });
  return claimants;
}

void Replication::countCopies(const Node& primary, const std::vector<Node*>& servers) {
  const auto& report = primary.report();
  if (!report) return;
  const auto seen_before = [this](const Address& address) {
    return members_seen_.contains(address);
  };
  if (!seen_before(primary.address()) && std::ranges::none_of(report->peers, seen_before)) {
    // The membership has moved to another store, which owes nothing to the old one's size.
    members_seen_.clear();
    most_copies_seen_ = 1;
  }
  members_seen_.insert(primary.address());
  members_seen_.insert(report->peers.begin(), report->peers.end());

  unsigned replicas_with_data = 0;
  for (const Node* server : servers) {
    if (const auto& said = server->report(); server->usable() && said && said->replica_with_data) {
      members_seen_.insert(server->address());
      ++replicas_with_data;
    }
  }
  most_copies_seen_ =
      std::max({most_copies_seen_, 1 + report->online_replicas, 1 + replicas_with_data});
}

void Replication::discoverPeers() {
  for (const Node* node : roster().nodes()) {
    if (!node->usable()) continue;
    for (const Address& peer : peersOf(*node)) roster().obtain(peer);
  }
}

std::set<const Node*> Replication::reachableFromListed() const {
  std::set<const Node*> reached;
  std::vector<Node*> frontier = roster().nodes();
  std::erase_if(frontier, [&](Node* node) { return roster().originOf(*node) != Origin::listed; });
  while (!frontier.empty()) {
    const Node* const node = frontier.back();
    frontier.pop_back();
    if (node == nullptr || !reached.insert(node).second) continue;
    for (const Address& peer : peersOf(*node)) frontier.push_back(roster().find(peer));
  }
  return reached;
}

void Replication::retireStrays() {
  const auto reachable = reachableFromListed();
  if (std::ranges::none_of(reachable, &Node::usable)) return;
  std::vector<Node*> strays = roster().nodes();
  std::erase_if(strays, [&](const Node* node) { return reachable.contains(node); });

  // A stray that merely answers is kept: it may be the promoted replica, and the listed node an
  // old primary that has restarted alone.
  const bool membership_moved = std::ranges::any_of(
      strays, [&](const Node* node) { return roster().originOf(*node) == Origin::left; });
  const auto named_by_usable = [&](const Node* stray) {
    return std::ranges::any_of(strays, [&](const Node* other) {
      return other->usable() && std::ranges::count(peersOf(*other), stray->address()) > 0;
    });
  };
  for (const Node* stray : strays) {
    if (membership_moved ||
        (!stray->healthy() && stray->address() != primary_ && !named_by_usable(stray))) {
      roster().retire(*stray);
    }
  }
}

}  // namespace lanyard::topology
