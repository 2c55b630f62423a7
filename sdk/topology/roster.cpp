#include "topology/roster.hpp"

#include <algorithm>
#include <utility>

namespace lanyard::topology {
namespace {

std::vector<std::string> certificateNames(const Options& options, const Address& address,
                                          Origin origin) {
  if (!options.tls_server_name.empty()) return {options.tls_server_name};
  std::vector<std::string> names{address.host};
  // Nodes name each other by IP address, but usually share the certificate of the name in the URL.
  if (origin == Origin::discovered) {
    for (const Address& seed : options.nodes) names.push_back(seed.host);
  }
  return names;
}

std::string lastFailure(const node::Node& node) {
  const auto& failure = node.lastFailure();
  return failure ? failure->message : std::string();
}

}  // namespace

NodeState Roster::Entry::state() const {
  if (draining) return node->idle() ? NodeState::removed : NodeState::draining;
  if (!node->healthy()) return NodeState::unhealthy;
  if (node->usable() && node->duty().role != NodeRole::unknown) return NodeState::healthy;
  return announced_state == NodeState::draining ? NodeState::joining : announced_state;
}

Roster::Entry& Roster::enter(const Address& address, Origin origin) {
  Entry& entry = entries_[address];
  if (!entry.node) {
    entry.node = std::make_unique<node::Node>(
        context_, io::Destination{address, certificateNames(context_.options, address, origin)},
        caller_);
    context_.nodes_changed = true;
  }
  entry.draining = false;
  return entry;
}

void Roster::list(const std::vector<Address>& addresses) {
  for (auto& [address, entry] : entries_) {
    if (entry.origin == Origin::listed) entry.origin = Origin::left;
  }
  for (const Address& address : addresses) enter(address, Origin::listed).origin = Origin::listed;
  context_.nodes_changed = true;
}

node::Node& Roster::obtain(const Address& address) {
  return *enter(address, Origin::discovered).node;
}

node::Node* Roster::find(const Address& address) const {
  const auto found = entries_.find(address);
  return found == entries_.end() || found->second.draining ? nullptr : found->second.node.get();
}

void Roster::retire(const node::Node& node) {
  entries_.at(node.address()).draining = true;
}

void Roster::clear() {
  entries_.clear();
}

std::vector<node::Node*> Roster::nodes() const {
  std::vector<node::Node*> nodes;
  for (const bool listed : {true, false}) {
    for (const auto& [address, entry] : entries_) {
      if (!entry.draining && (entry.origin == Origin::listed) == listed) {
        nodes.push_back(entry.node.get());
      }
    }
  }
  return nodes;
}

Origin Roster::originOf(const node::Node& node) const {
  return entries_.at(node.address()).origin;
}

void Roster::watch(Instant now, bool loop_was_away) {
  for (auto& [address, entry] : entries_) {
    entry.node->watch(now, loop_was_away);
    if (entry.draining && entry.node->idle()) context_.nodes_changed = true;
  }
}

bool Roster::announce(const std::function<void(const NodeEvent&)>& report) {
  bool changed = false;
  for (auto& [address, entry] : entries_) {
    const node::Node& node = *entry.node;
    changed |= std::exchange(entry.was_usable, node.usable()) != node.usable();
    const NodeState state = entry.state();
    const NodeRole role = node.duty().role;
    if (state == entry.announced_state && role == entry.announced_role) continue;
    changed = true;
    entry.announced_state = state;
    entry.announced_role = role;
    report({address, state, role, state == NodeState::unhealthy ? lastFailure(node) : ""});
  }
  std::erase_if(entries_, [](const auto& named) {
    return named.second.announced_state == NodeState::removed;
  });
  return changed;
}

void Roster::describe(Stats& stats) const {
  for (const auto& [address, entry] : entries_) {
    const node::Node& node = *entry.node;
    stats.connections += node.openConnections();
    stats.nodes.push_back({address, entry.announced_state, entry.announced_role, node.requests(),
                           node.failures(), lastFailure(node)});
  }
}

}  // namespace lanyard::topology
