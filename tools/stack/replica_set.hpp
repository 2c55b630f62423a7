#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "stack/store_server.hpp"

namespace lanyard::stack {

/// A primary, at first node 0, and its replicas. It is settled when constructed.
class ReplicaSet {
 public:
  explicit ReplicaSet(std::size_t replicas, const StoreSettings& settings = {});
  ReplicaSet(std::size_t replicas, Engine engine)
      : ReplicaSet(replicas, StoreSettings{.engine = engine}) {}

  [[nodiscard]] std::size_t size() const noexcept { return nodes_.size(); }
  [[nodiscard]] StoreServer& node(std::size_t index) { return nodes_.at(index); }
  [[nodiscard]] StoreServer& primary() { return node(primary_); }
  [[nodiscard]] std::vector<Address> addresses() const;
  /// `redis://` and every node.
  [[nodiscard]] std::string url() const;

  /// The live replica that has the most of the primary's writes, which is the one to promote.
  [[nodiscard]] std::size_t freshestReplica();
  /// Makes the node the primary, points the other live nodes at it and settles. A dead or frozen
  /// node is not told, and comes back in the role that it had.
  void promote(std::size_t index);
  /// Notes that something else has promoted the node, and settles.
  void acceptPrimary(std::size_t index);
  /// Restarts the node as a replica of the present primary, and settles.
  void rejoin(std::size_t index);
  /// Waits until every live replica acknowledges the primary's writes.
  void settle();

 private:
  std::deque<StoreServer> nodes_;
  std::size_t primary_ = 0;
};

}  // namespace lanyard::stack
