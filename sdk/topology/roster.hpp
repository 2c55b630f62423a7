#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "lanyard/monitoring.hpp"
#include "node/node.hpp"

namespace lanyard::topology {

/// How a node came to be known.
enum class Origin : std::uint8_t {
  listed,      ///< In the options, or in the membership.
  left,        ///< Was in the membership.
  discovered,  ///< Named by another node.
};

/// Owns the nodes, from when they are first named until they have drained.
class Roster {
 public:
  Roster(node::Context& context, node::Caller& caller) : context_(context), caller_(caller) {}

  /// Makes these the listed nodes. Those that were listed before have left, but are kept.
  void list(const std::vector<Address>& addresses);
  /// Finds the node, or adds it as discovered. One that was draining stays.
  node::Node& obtain(const Address& address);
  /// Null if unknown or draining.
  [[nodiscard]] node::Node* find(const Address& address) const;
  /// The caller must leave the node out of the routing table from now on.
  void retire(const node::Node& node);
  void clear();
  /// Has the table arranged anew.
  void noteChange() { context_.nodes_changed = true; }

  /// Without those that are draining. Listed nodes come first.
  [[nodiscard]] std::vector<node::Node*> nodes() const;
  [[nodiscard]] Origin originOf(const node::Node& node) const;

  void watch(Instant now, bool loop_was_away);
  /// Removes the nodes that have drained, and reports each change of state or role once.
  /// True if there was one, or if a node became usable or stopped being so.
  bool announce(const std::function<void(const NodeEvent&)>& report);
  void describe(Stats& stats) const;

 private:
  struct Entry {
    std::unique_ptr<node::Node> node;
    Origin origin = Origin::discovered;
    bool draining = false;
    NodeState announced_state = NodeState::joining;
    NodeRole announced_role = NodeRole::unknown;
    bool was_usable = false;

    [[nodiscard]] NodeState state() const;
  };

  Entry& enter(const Address& address, Origin origin);

  node::Context& context_;
  node::Caller& caller_;
  std::map<Address, Entry> entries_;
};

}  // namespace lanyard::topology
