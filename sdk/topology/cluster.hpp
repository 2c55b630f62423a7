#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "topology/cluster_map.hpp"
#include "topology/cluster_shards.hpp"
#include "topology/layout.hpp"

namespace lanyard::topology {

/// A Cluster. The slot map comes from one member at a time, and never from one that looks sick
/// while another can be asked.
class Cluster final : public Layout {
 public:
  using Layout::Layout;

  void refresh(Instant now) override;
  void arrange(RoutingTable& table) override;

 private:
  /// A listed node that the map does not name: an alias, a newcomer or a mistake.
  enum class Outsider : std::uint8_t { being_asked, harmless, foreign };

  /// Gives nothing if the node could not answer, or its reply to CLUSTER SLOTS is not `wanted`.
  static void askForMap(node::Node& node, const std::function<bool(std::string_view)>& wanted,
                        const std::function<void(std::optional<ClusterMap>)>& then);
  node::Node* pickInformant(Instant now);
  [[nodiscard]] const node::Node* primaryOf(const node::Node& replica) const;
  void adopt(ClusterMap map);

  Shard staff(ClusterShard& shard);
  void arrangeOutsiders(RoutingTable& table);
  void vet(node::Node& outsider);

  ClusterMap map_;
  std::optional<Instant> suspect_since_;  // When a map was first refused for it.
  std::vector<ClusterShard> shards_;
  std::set<Address> insiders_;
  std::map<Address, Outsider> outsiders_;

  std::uint64_t questions_ = 0;
  std::optional<Instant> asked_at_;      // While the latest question is open.
  std::set<std::string> slots_replies_;  // Each member orders its own differently.
  Instant replies_since_;
  bool last_map_was_empty_ = false;
};

}  // namespace lanyard::topology
