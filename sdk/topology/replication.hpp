#pragma once

#include <set>
#include <vector>

#include "topology/layout.hpp"

namespace lanyard::topology {

/// One primary, with or without replicas. Whoever promotes a replica (an operator, Sentinel), the
/// nodes themselves are asked who the primary is.
class Replication final : public Layout {
 public:
  using Layout::Layout;

  void arrange(RoutingTable& table) override;

 private:
  void retireStrays();
  void discoverPeers();
  [[nodiscard]] std::set<const node::Node*> reachableFromListed() const;
  void countCopies(const node::Node& primary, const std::vector<node::Node*>& servers);
  [[nodiscard]] unsigned copies() const;
  void setAsideDeposed(std::vector<node::Node*>& claimants);

  Address primary_;  // The last one known, kept while it is down.
  std::set<Address> members_seen_;
  std::set<Address> deposed_;  // Former members that claim to be the primary, and are not.
  unsigned most_copies_seen_ = 1;
};

}  // namespace lanyard::topology
