#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>

#include "topology/layout.hpp"

namespace lanyard::topology {

/// Keeps the routing table true: decides when each node is inspected or probed and when the
/// topology is refreshed. It never waits for a node, so a sick one delays nothing.
class Survey {
 public:
  struct Observer {
    std::function<void(const NodeEvent&)> on_node_event;
    std::function<void(LogLevel, std::string)> log;
  };

  Survey(node::Context& context, node::Caller& caller, Observer observer);

  void setMembers(const Result<std::vector<Address>>& members);
  /// A node has named another as the one to ask. Null until that one is usable and mapped.
  node::Node* followRedirect(const node::Node& from, std::string_view redirect);

  /// Call often. `callers_waiting`: some call has nowhere to go.
  void tick(Instant now, bool callers_waiting, bool loop_was_away);
  /// Takes in what has happened to the nodes. True if a waiting call may now have somewhere to go.
  bool update(Instant now);
  /// Whether something is under way that needs prompt ticks.
  [[nodiscard]] bool busy() const { return busy_; }
  void close();

  [[nodiscard]] const RoutingTable& table() const { return table_; }
  /// Success once calls can be served, an error once waiting is pointless, else nothing. It waits
  /// to hear from every node, which may reveal a conflict, unless `out_of_time`.
  [[nodiscard]] std::optional<Result<void>> readiness(bool out_of_time) const;
  /// Why nobody can serve the slot, or with no slot, the store.
  [[nodiscard]] Error whyUnavailable(std::optional<Slot> slot) const;
  void describe(Stats& stats) const;

 private:
  void detectCluster();
  void schedule(Instant now);
  [[nodiscard]] Clock::duration pauseAfterInspection(const node::Node& node, Instant now) const;
  [[nodiscard]] Clock::duration hurriedPause(Instant now) const;
  [[nodiscard]] bool someShardIsDown() const;
  [[nodiscard]] std::optional<Error> hazardOf(const node::Node& node) const;
  void warnOfChanges();

  node::Context& context_;
  Observer observer_;
  Roster roster_;
  std::unique_ptr<Layout> layout_;
  bool clustered_ = false;
  RoutingTable table_;

  bool members_known_;
  std::optional<Error> membership_failure_;
  std::set<std::string> warnings_;

  std::optional<Instant> hurried_since_;
  Instant refreshed_at_;
  bool refresh_wanted_ = false;
  bool busy_ = true;
  std::uint64_t refreshes_ = 0;
  std::uint64_t jitter_seed_;
};

}  // namespace lanyard::topology
