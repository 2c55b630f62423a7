#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "stack/store_server.hpp"

namespace lanyard::stack {

/// Slots on their way from one primary of a Cluster to another. The constructor marks them as
/// importing and migrating, and they stay so until `finish`.
class SlotMove {
 public:
  SlotMove(const StoreServer& source, const StoreServer& target, std::vector<std::size_t> slots);

  /// Moves these keys ahead of the rest.
  void moveKeys(const std::vector<std::string>& keys);
  /// Moves the remaining keys and hands the slots over. The other nodes hear of it by gossip.
  void finish();

 private:
  void setSlots(Shell& shell, const std::string& state, const std::string& id) const;

  Shell source_;
  Shell target_;
  std::string target_id_;
  Command migrate_;
  std::vector<std::size_t> slots_;
};

}  // namespace lanyard::stack
