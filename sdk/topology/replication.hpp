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
  std::vector<node::Node*> findClaimants(const std::vector<node::Node*>& servers, bool in_conflict);

  Address primary_;  // The last one known, kept while it is down.
  std::set<Address> members_seen_;
  std::set<Address> succeeded_;  // Earlier primaries that have yet to be seen as replicas.
  unsigned most_copies_seen_ = 1;
};

}  // namespace lanyard::topology
