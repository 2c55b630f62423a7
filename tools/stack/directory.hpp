#pragma once

#include <map>
#include <string>
#include <vector>

#include "stack/zookeeper_server.hpp"

namespace lanyard::stack {

/// A ZooKeeper, and a `lanyard agent` for each storage node that is to be listed in it.
class Directory {
 public:
  /// `lanyard_program` is the path of the lanyard command.
  explicit Directory(std::string lanyard_program) : program_(std::move(lanyard_program)) {}

  [[nodiscard]] ZooKeeperServer& zooKeeper() noexcept { return zookeeper_; }
  [[nodiscard]] std::string url() const { return zookeeper_.url(); }

  /// Starts the nodes' agents, and waits until all are listed.
  void add(const std::vector<Address>& nodes);
  /// Stops the node's agent, and waits until it is not listed.
  void remove(const Address& node);
  /// Waits until the node's agent has listed it, or with `listed` false has withdrawn it.
  void await(const Address& node, bool listed);

 private:
  [[nodiscard]] bool lists(const Address& node) const;

  std::string program_;
  ZooKeeperServer zookeeper_;
  std::map<Address, Process> agents_;
};

}  // namespace lanyard::stack
