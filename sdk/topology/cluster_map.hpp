#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanyard/address.hpp"
#include "resp/frame.hpp"
#include "topology/slot.hpp"

namespace lanyard::topology {

/// One node's view of its Cluster.
struct ClusterMap {
  static constexpr std::uint16_t no_owner = UINT16_MAX;

  struct Member {
    std::optional<Address> address;
    std::string primary_id;  ///< Empty if it is a primary.
    std::uint64_t epoch = 0;
    bool failed = false;
  };

  /// CLUSTER SLOTS has the addresses meant for clients, and CLUSTER NODES also the members that
  /// have failed or have no slots yet. `asked` is the host that answered.
  static Result<ClusterMap> parse(resp::Frame slots, std::string_view nodes,
                                  const std::string& asked);

  /// Whether it gives some slot back to a member that `other` has seen lose it.
  [[nodiscard]] bool olderThan(const ClusterMap& other) const;
  [[nodiscard]] bool sharesMemberWith(const ClusterMap& other) const;

  std::map<std::string, Member> members;     ///< By id.
  std::vector<std::string> owners;           ///< The ids of the primaries that have slots.
  std::vector<std::uint16_t> owner_of_slot;  ///< Places in `owners`.
};

/// The target of a MOVED or ASK error from a node on `asked`, unless that is unknown.
std::optional<Address> redirectTarget(std::string_view error, const std::string& asked);

}  // namespace lanyard::topology
