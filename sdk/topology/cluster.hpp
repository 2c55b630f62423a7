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

  /// Gives nothing if the node could not answer.
  static void askForMap(node::Node& node, std::function<void(std::optional<ClusterMap>)> then);
  node::Node* pickInformant(Instant now);
  [[nodiscard]] const node::Node* primaryOf(const node::Node& replica) const;
  bool adopt(ClusterMap map);

  Shard staff(ClusterShard& shard);
  void arrangeOutsiders(RoutingTable& table);
  void vet(node::Node& outsider);

  ClusterMap map_;
  std::string slots_reply_;  // The one that led to the map.
  std::optional<Instant> adopted_at_;
  std::optional<Instant> suspect_since_;  // The first map refused since then.
  std::vector<ClusterShard> shards_;
  std::set<Address> insiders_;
  std::map<Address, Outsider> outsiders_;

  std::uint64_t questions_ = 0;
  std::optional<Instant> asked_at_;  // While the latest question is open.
  bool last_map_was_empty_ = false;
};

}  // namespace lanyard::topology
