#include "stack/replica_set.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"

namespace lanyard::stack {

ReplicaSet::ReplicaSet(std::size_t replicas, const StoreSettings& settings) {
  nodes_.emplace_back(settings);
  while (size() <= replicas) nodes_.emplace_back(settings).follow(primary().address());
  settle();
}

std::vector<Address> ReplicaSet::addresses() const {
  std::vector<Address> addresses;
  addresses.reserve(size());
  for (const auto& server : nodes_) addresses.push_back(server.address());
  return addresses;
}

std::string ReplicaSet::url() const {
  return urlOf(addresses());
}

std::size_t ReplicaSet::freshestReplica() {
  std::optional<std::size_t> freshest;
  std::int64_t most = -1;
  for (std::size_t index = 0; index < size(); ++index) {
    if (index == primary_ || !node(index).live()) continue;
    const auto offset = parseNumber<std::int64_t>(node(index).info("slave_repl_offset"));
    if (offset && *offset > most) {
      most = *offset;
      freshest = index;
    }
  }
  if (!freshest) throw std::runtime_error("no replica is live");
  return *freshest;
}

void ReplicaSet::promote(std::size_t index) {
  node(index).follow(std::nullopt);
  primary_ = index;
  for (auto& server : nodes_) {
    if (&server != &primary() && server.live()) server.follow(primary().address());
  }
  settle();
}

void ReplicaSet::acceptPrimary(std::size_t index) {
  primary_ = index;
  primary().follow(std::nullopt);
  settle();
}

void ReplicaSet::rejoin(std::size_t index) {
  if (index == primary_) throw std::runtime_error("the primary cannot follow itself");
  node(index).kill();
  node(index).follow(primary().address());
  node(index).restart();
  settle();
}

void ReplicaSet::settle() {
  const auto replicas = std::ranges::count_if(nodes_, &Server::live) - 1;
  primary().process().waitUntilReady([&] {
    return primary().acknowledgedBy(replicas) &&
           std::ranges::all_of(
               nodes_, [](const auto& server) { return !server.live() || server.durable(); });
  });
}

}  // namespace lanyard::stack
