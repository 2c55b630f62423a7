#include "stack/cluster.hpp"

#include <algorithm>
#include <stdexcept>

#include "topology/slot.hpp"

namespace lanyard::stack {
namespace {

using std::to_string;
using topology::slot_count;

// Writes to a slot wait while it moves, so only a few move at once.
constexpr std::size_t slots_per_move = 32;

StoreSettings asMember(const ClusterSettings& cluster, const Port& bus) {
  StoreSettings store = cluster.store;
  std::vector<std::string> lines{
      "cluster-enabled yes",
      "cluster-port " + to_string(bus.number()),
      "cluster-node-timeout " + to_string(cluster.node_timeout.count()),
      // Or one shard's failover stops all the others, and its own replicas' reads.
      "cluster-require-full-coverage no",
      // Or a replica may leave for another shard, with the only other copy of a confirmed write.
      "cluster-allow-replica-migration no",
      // cluster-replica-validity-factor keeps its default, which bars a replica that is long out of
      // date from an election. Frequent pings make "long" shorter.
      "repl-ping-replica-period 1",
  };
  if (store.tls) lines.insert(lines.end(), {"tls-cluster yes", "tls-replication yes"});
  store.config.insert(store.config.begin(), lines.begin(), lines.end());
  return store;
}

bool isServing(const StoreServer& node) {
  return node.call({"CLUSTER", "INFO"}).text().find("cluster_state:ok") != std::string::npos;
}

}  // namespace

Cluster::Member::Member(const ClusterSettings& settings)
    : server(asMember(settings, bus)), id(server.shell().require({"CLUSTER", "MYID"}).text()) {}

Cluster::Cluster(ClusterSettings settings) : settings_(std::move(settings)) {
  const std::size_t shards = settings_.shards;
  if (shards == 0 || settings_.copies == 0) throw std::runtime_error("a Cluster needs a node");
  for (std::size_t shard = 0; shard < shards; ++shard) {
    node(startShard())
        .shell()
        .require({"CLUSTER", "ADDSLOTSRANGE", to_string(slot_count * shard / shards),
                  to_string(slot_count * (shard + 1) / shards - 1)});
  }
  // Equal epochs would have to be settled by gossip, a pair at a time.
  for (std::size_t index = 0; index < size(); ++index) {
    node(index).shell().require({"CLUSTER", "SET-CONFIG-EPOCH", to_string(index + 1)});
  }
  join(0);
}

std::size_t Cluster::startShard() {
  const std::size_t primary = size();
  while (size() < primary + settings_.copies) members_.emplace_back(settings_);
  return primary;
}

void Cluster::join(std::size_t first_new) {
  for (const std::size_t one : live()) {
    Shell shell = node(one).shell();
    // Meeting every member is quicker than hearing of them.
    for (std::size_t other = std::max(one + 1, first_new); other < size(); ++other) {
      shell.require({"CLUSTER", "MEET", address(other).host, to_string(address(other).port),
                     to_string(members_[other].bus.number())});
    }
  }
  // Valkey can be left with a wrong view for good by a role that changes during a handshake.
  const auto everyone = live();
  for (const std::size_t index : everyone) {
    node(index).process().waitUntilReady([&] {
      const ClusterView own = viewOf(index);
      return std::ranges::all_of(
          everyone, [&](std::size_t other) { return own.primary_of.contains(members_[other].id); });
    });
  }
  for (std::size_t index = first_new; index < size(); ++index) {
    const std::size_t primary = index - (index - first_new) % settings_.copies;
    if (index == primary) continue;
    node(index).process().waitUntilReady([&] {
      return node(index).shell().require({"CLUSTER", "REPLICATE", members_[primary].id}).text() ==
             "OK";
    });
  }
  settle();
}

Address Cluster::address(std::size_t index) const {
  const StoreServer& server = members_.at(index).server;
  return settings_.store.tls ? server.tlsAddress() : server.address();
}

std::vector<Address> Cluster::addresses() const {
  std::vector<Address> addresses;
  for (std::size_t index = 0; index < size(); ++index) {
    if (!members_[index].removed) addresses.push_back(address(index));
  }
  return addresses;
}

std::string Cluster::url() const {
  return urlOf(addresses(), settings_.store.tls ? "rediss" : "redis");
}

std::vector<std::size_t> Cluster::live() {
  std::vector<std::size_t> indexes;
  for (std::size_t index = 0; index < size(); ++index) {
    if (!members_[index].removed && node(index).live()) indexes.push_back(index);
  }
  if (indexes.empty()) throw std::runtime_error("no node of the Cluster is live");
  return indexes;
}

std::size_t Cluster::indexOf(const std::string& id) const {
  const auto found = std::ranges::find(members_, id, &Member::id);
  if (found == members_.end()) throw std::runtime_error("the Cluster has a stranger: " + id);
  return static_cast<std::size_t>(found - members_.begin());
}

ClusterView Cluster::viewOf(std::size_t index) {
  return ClusterView(node(index).shell().require({"CLUSTER", "NODES"}).text());
}

ClusterView Cluster::view() {
  std::vector<ClusterView> views;
  for (const std::size_t index : live()) views.push_back(viewOf(index));
  return std::move(*std::ranges::max_element(views, {}, &ClusterView::epoch));
}

std::size_t Cluster::primaryOf(std::size_t slot) {
  const ClusterView now = view();
  for (const auto& [id, slots] : now.slots_of) {
    if (std::ranges::binary_search(slots, slot)) return indexOf(id);
  }
  throw std::runtime_error("no node has slot " + to_string(slot));
}

std::size_t Cluster::primaryBeside(std::size_t member) {
  return indexOf(view().primary_of.at(members_.at(member).id));
}

std::vector<std::size_t> Cluster::followers(const ClusterView& view, std::size_t primary) {
  std::vector<std::size_t> indexes;
  for (const auto& [id, followed] : view.primary_of) {
    if (followed == members_.at(primary).id && id != followed) indexes.push_back(indexOf(id));
  }
  std::ranges::sort(indexes);
  return indexes;
}

std::vector<std::size_t> Cluster::replicasOf(std::size_t slot) {
  return followers(view(), primaryOf(slot));
}

std::vector<std::size_t> Cluster::primaries() {
  const ClusterView now = view();
  std::vector<std::size_t> indexes;
  for (const auto& [id, slots] : now.slots_of) indexes.push_back(indexOf(id));
  std::ranges::sort(indexes);
  return indexes;
}

bool Cluster::settled() {
  const auto nodes = live();
  const auto is_live = [&](std::size_t index) { return node(index).live(); };
  const auto id_is_live = [&](const std::string& id) { return is_live(indexOf(id)); };
  if (!std::ranges::all_of(nodes, [&](std::size_t index) { return isServing(node(index)); })) {
    return false;
  }
  const ClusterView agreed = viewOf(nodes.front());
  for (const auto& [id, slots] : agreed.slots_of) {
    if (!id_is_live(id)) return false;
  }
  return std::ranges::all_of(nodes, [&](std::size_t index) {
    const ClusterView own = viewOf(index);
    if (!own.agreesWith(agreed) || std::ranges::any_of(own.failed, id_is_live)) return false;
    const std::size_t primary = indexOf(own.primary_of.at(members_[index].id));
    if (primary != index)
      return node(index).info("master_link_status") == "up" && node(index).durable();
    return node(index).acknowledgedBy(std::ranges::count_if(followers(own, index), is_live));
  });
}

void Cluster::settle() {
  node(live().front()).process().waitUntilReady([this] { return settled(); });
}

SlotMove Cluster::beginMove(std::size_t slot, std::size_t target) {
  return {node(primaryOf(slot)), node(target), {slot}};
}

void Cluster::move(std::span<const std::size_t> slots, std::size_t source, std::size_t target) {
  while (!slots.empty() && source != target) {
    const auto some = slots.first(std::min(slots.size(), slots_per_move));
    SlotMove(node(source), node(target), {some.begin(), some.end()}).finish();
    slots = slots.subspan(some.size());
  }
}

/// Valkey waits for its replicas at each step of each slot, and takes minutes over a shard's worth.
/// From version 9 it can move them all in one step.
void Cluster::moveInBulk(std::span<const std::size_t> slots, std::size_t source,
                         std::size_t target) {
  if (node(source).call({"COMMAND", "DOCS", "cluster|migrateslots"}).frame().elements().empty()) {
    return move(slots, source, target);
  }
  Command command{"CLUSTER", "MIGRATESLOTS", "SLOTSRANGE"};
  for (std::size_t place = 0; place < slots.size(); ++place) {
    if (place == 0 || slots[place] != slots[place - 1] + 1) {
      command.insert(command.end(), 2, to_string(slots[place]));
    }
    command.back() = to_string(slots[place]);
  }
  command.insert(command.end(), {"NODE", members_[target].id});
  node(source).shell().require(command);
  node(source).process().waitUntilReady(
      [&] { return std::ranges::includes(viewOf(source).slots_of[members_[target].id], slots); });
}

void Cluster::moveSlots(std::size_t first, std::size_t last, std::size_t target) {
  ClusterView now = view();
  for (auto& [id, slots] : now.slots_of) {
    std::erase_if(slots, [&](std::size_t slot) { return slot < first || slot > last; });
    move(slots, indexOf(id), target);
  }
  settle();
}

std::size_t Cluster::addShard() {
  const std::size_t first = startShard();
  join(first);
  return primaryBeside(first);
}

void Cluster::spreadOver(const std::vector<std::size_t>& keepers) {
  if (keepers.empty()) throw std::runtime_error("no primary is left to take the slots");
  ClusterView now = view();
  const auto share = [&](std::size_t index) -> std::size_t {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(keepers, index) - keepers.begin());
    return place == keepers.size() ? 0 : (slot_count + place) / keepers.size();
  };
  for (const std::size_t target : keepers) {
    const auto owned = now.slots_of.find(members_[target].id);
    std::size_t has = owned == now.slots_of.end() ? 0 : owned->second.size();
    for (auto& [id, slots] : now.slots_of) {
      const std::size_t source = indexOf(id);
      if (has >= share(target) || slots.size() <= share(source)) continue;
      const std::size_t count = std::min(share(target) - has, slots.size() - share(source));
      moveInBulk(std::span(slots).last(count), source, target);
      slots.resize(slots.size() - count);
      has += count;
    }
    // The next target must have heard of this one's epoch, or both could claim the same.
    settle();
  }
}

void Cluster::rebalance() {
  const ClusterView now = view();
  std::vector<std::size_t> keepers = live();
  std::erase_if(keepers, [&](std::size_t index) {
    return now.primary_of.at(members_[index].id) != members_[index].id;
  });
  spreadOver(keepers);
}

void Cluster::removeShard(std::size_t member) {
  const std::size_t primary = primaryBeside(member);
  std::vector<std::size_t> keepers = primaries();
  if (std::erase(keepers, primary) > 0) spreadOver(keepers);

  std::vector<std::size_t> leaving = followers(view(), primary);
  leaving.push_back(primary);
  for (const std::size_t index : leaving) {
    members_[index].removed = true;
    node(index).kill();
  }
  for (const std::size_t index : live()) {
    // Valkey passes the news on, so a node may have forgotten already.
    for (const std::size_t gone : leaving)
      node(index).call({"CLUSTER", "FORGET", members_[gone].id});
  }
  settle();
}

}  // namespace lanyard::stack
