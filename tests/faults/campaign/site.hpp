#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "membership/zookeeper.hpp"
#include "stack/cluster.hpp"
#include "stack/zookeeper_server.hpp"
#include "support/relay.hpp"

namespace lanyard::campaign {

/// A 3 x 3 Cluster, listed in ZooKeeper. Each node announces the port of a relay as its own, so
/// clients with no special options reach it only through that relay.
class Site {
 public:
  explicit Site(stack::Engine engine);

  [[nodiscard]] std::string url() const { return zookeeper_.url(); }
  [[nodiscard]] stack::Cluster& cluster() { return cluster_; }
  [[nodiscard]] stack::ZooKeeperServer& zooKeeper() { return zookeeper_; }
  [[nodiscard]] test::Relay& relay(std::size_t node) { return relays_.at(node); }

 private:
  [[nodiscard]] bool knowsEveryRelay(std::size_t node);

  stack::ZooKeeperServer zookeeper_;
  stack::Cluster cluster_;
  std::deque<test::Relay> relays_;
  std::vector<std::unique_ptr<Registration>> registrations_;
};

}  // namespace lanyard::campaign
