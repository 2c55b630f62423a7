#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "stack/cluster_view.hpp"
#include "stack/slot_move.hpp"
#include "stack/store_server.hpp"

namespace lanyard::stack {

struct ClusterSettings {
  std::size_t shards = 3;
  std::size_t copies = 3;  ///< Of each shard, its primary included.
  StoreSettings store{};
  std::chrono::milliseconds node_timeout{1000};
};

/// A Cluster of real servers, settled when constructed. At first node `shard * copies` is a primary
/// and the nodes after it are its replicas. A node keeps its index for good, and restarts into the
/// same Cluster. Use it from one thread at a time. Failures are thrown as std::runtime_error.
class Cluster {
 public:
  explicit Cluster(ClusterSettings settings = {});
  explicit Cluster(Engine engine) : Cluster(ClusterSettings{.store = {.engine = engine}}) {}

  /// Includes the nodes of removed shards, which are dead.
  [[nodiscard]] std::size_t size() const noexcept { return members_.size(); }
  [[nodiscard]] StoreServer& node(std::size_t index) { return members_.at(index).server; }
  /// Where clients reach the node: its TLS port, if it has one.
  [[nodiscard]] Address address(std::size_t index) const;
  /// Of every node that has not been removed.
  [[nodiscard]] std::vector<Address> addresses() const;
  /// `redis://` or `rediss://`, and `addresses()`.
  [[nodiscard]] std::string url() const;

  /// As the best-informed live node sees it now. The answers can include dead nodes.
  [[nodiscard]] std::size_t primaryOf(std::size_t slot);
  [[nodiscard]] std::vector<std::size_t> replicasOf(std::size_t slot);
  [[nodiscard]] std::size_t primaryBeside(std::size_t member);  ///< Of that node's shard.
  /// Those that have slots.
  [[nodiscard]] std::vector<std::size_t> primaries();

  /// Waits until the live nodes agree, every slot has a live primary, and every live replica
  /// acknowledges its primary's writes.
  void settle();

  /// Gives the slots, `last` included, to a primary, a few at a time and key by key.
  void moveSlots(std::size_t first, std::size_t last, std::size_t target);
  /// Leaves the slot half-moved until the caller finishes the move.
  [[nodiscard]] SlotMove beginMove(std::size_t slot, std::size_t target);
  /// Starts a primary with no slots, and its replicas. Returns the primary.
  std::size_t addShard();
  /// Gives the slots of that node's shard to the others, kills the shard and has it forgotten.
  void removeShard(std::size_t member);
  /// Moves slots until each live primary has an equal share. This and `removeShard` use the
  /// engine's atomic migration if it has one.
  void rebalance();

 private:
  struct Member {
    explicit Member(const ClusterSettings& settings);

    Port bus;
    StoreServer server;
    std::string id;
    bool removed = false;
  };

  std::size_t startShard();
  void join(std::size_t first_new);
  [[nodiscard]] std::vector<std::size_t> live();
  [[nodiscard]] std::size_t indexOf(const std::string& id) const;
  [[nodiscard]] ClusterView viewOf(std::size_t index);
  [[nodiscard]] ClusterView view();
  [[nodiscard]] std::vector<std::size_t> followers(const ClusterView& view, std::size_t primary);
  [[nodiscard]] bool settled();
  void move(std::span<const std::size_t> slots, std::size_t source, std::size_t target);
  void moveInBulk(std::span<const std::size_t> slots, std::size_t source, std::size_t target);
  void spreadOver(const std::vector<std::size_t>& keepers);

  ClusterSettings settings_;
  std::deque<Member> members_;
};

}  // namespace lanyard::stack
