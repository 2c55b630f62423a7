#pragma once

#include <map>
#include <string>
#include <vector>

#include "topology/layout.hpp"

namespace lanyard::topology {

/// Interchangeable fronts of one store. A front is admitted once it returns a nonce written
/// through another. With no other to write it, the id that the store keeps decides.
class Fronts final : public Layout {
 public:
  Fronts(const Options& options, Roster& roster);

  void inspect(node::Node& node) override;
  void arrange(RoutingTable& table) override;

 private:
  struct Front {
    std::string store_id;
    bool admitted = false;
    bool ever_admitted = false;
    // A copy of the store has its id too, so this is held against it until it passes.
    bool failed_challenge = false;
  };

  void onIdentified(node::Node& node, std::string_view store_id);
  void challenge(node::Node& newcomer, node::Node& member);
  void admit(const node::Node& node);
  [[nodiscard]] node::Node* anyMember() const;
  void admitFirst(RoutingTable& table);
  void retireLeavers();

  std::string key_prefix_;
  std::string store_id_;
  std::map<Address, Front> fronts_;
};

}  // namespace lanyard::topology
