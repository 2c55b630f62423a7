#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lanyard::stack {

/// What one node says in CLUSTER NODES. It is read apart from the SDK's map, which tests compare
/// with it.
struct ClusterView {
  explicit ClusterView(std::string_view nodes);

  /// Whether both give each member the same primary and each slot the same owner.
  [[nodiscard]] bool agreesWith(const ClusterView& other) const {
    return primary_of == other.primary_of && slots_of == other.slots_of;
  }

  std::map<std::string, std::string> primary_of;  ///< Of every member. A primary is its own.
  std::map<std::string, std::vector<std::size_t>> slots_of;  ///< Of those that have any, in order.
  std::set<std::string> failed;
  std::size_t epoch = 0;  ///< The highest.
};

}  // namespace lanyard::stack
