#pragma once

#include "topology/roster.hpp"
#include "topology/routing_table.hpp"

namespace lanyard::topology {

/// One topology: what to ask the nodes, and what to make of their answers.
class Layout {
 public:
  Layout(const Options& options, Roster& roster) : options_(options), roster_(roster) {}
  virtual ~Layout() = default;

  /// Begins an inspection, and sees that it ends. By default: INFO, into the node's Report.
  virtual void inspect(node::Node& node);
  /// Finds out whether the topology has changed. By default: inspects every usable node.
  virtual void refresh(Instant now);
  /// Fills the table and gives each node its duty. Also adds and retires nodes.
  virtual void arrange(RoutingTable& table) = 0;

 protected:
  /// True if the reply is of the wanted type. Otherwise ends the node's inspection as failed.
  static bool acceptable(node::Node& node, const Result<resp::Frame>& reply, resp::Type wanted,
                         std::string_view command);
  static void failInspection(node::Node& node, Error error);

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Roster& roster() const { return roster_; }

 private:
  const Options& options_;
  Roster& roster_;
};

}  // namespace lanyard::topology
