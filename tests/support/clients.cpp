#include "support/clients.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ostream>
#include <stdexcept>

namespace lanyard::test {
namespace {

bool isCluster(StoreKind kind) {
  return kind == StoreKind::redis_cluster || kind == StoreKind::valkey_cluster;
}

/// A Cluster takes seconds to form, so one that no Store holds is used again.
std::shared_ptr<stack::Cluster> idleCluster(stack::Engine engine) {
  static std::map<stack::Engine, std::shared_ptr<stack::Cluster>> kept;
  auto& cluster = kept[engine];
  if (cluster.use_count() != 1) {
    // A busy machine must not cause an election.
    cluster = std::make_shared<stack::Cluster>(stack::ClusterSettings{
        .store = {.engine = engine}, .node_timeout = std::chrono::seconds(5)});
  }
  return cluster;
}

}  // namespace

Client connect(const Options& options) {
  return *Client::connect(options);
}

Client connect(const std::string& url) {
  return *Client::connect(url);
}

NodeStats statsOf(const Client& client, const Address& node) {
  const auto nodes = client.stats().nodes;
  const auto found = std::ranges::find(nodes, node, &NodeStats::address);
  return found == nodes.end() ? NodeStats{node, NodeState::removed, {}, 0, 0, {}} : *found;
}

Options Observed::observing(Options options) {
  options.on_node_event = [this](const NodeEvent& event) {
    const std::lock_guard lock(mutex_);
    events_.push_back(event);
  };
  options.log = [this](LogLevel level, std::string_view message) {
    const std::lock_guard lock(mutex_);
    log_.append(toString(level)).append(": ").append(message).append("\n");
  };
  return options;
}

bool Observed::saw(const Address& node, const std::vector<NodeState>& states) const {
  const std::lock_guard lock(mutex_);
  auto next = states.begin();
  for (const NodeEvent& event : events_) {
    if (next != states.end() && event.address == node && event.state == *next) ++next;
  }
  return next == states.end();
}

std::string Observed::log() const {
  const std::lock_guard lock(mutex_);
  return log_;
}

std::ostream& operator<<(std::ostream& out, StoreKind kind) {
  return out << std::array{"mock", "redis", "valkey", "redis cluster", "valkey cluster"}.at(
             static_cast<std::size_t>(kind));
}

std::vector<StoreKind> storeKinds() {
  std::vector kinds{StoreKind::mock};
  for (const stack::Engine engine : engines()) {
    const bool redis = engine == stack::Engine::redis;
    kinds.push_back(redis ? StoreKind::redis : StoreKind::valkey);
    kinds.push_back(redis ? StoreKind::redis_cluster : StoreKind::valkey_cluster);
  }
  return kinds;
}

std::vector<StoreKind> relayableStoreKinds() {
  auto kinds = storeKinds();
  std::erase_if(kinds, isCluster);
  return kinds;
}

Store::Store(StoreKind kind) {
  if (kind == StoreKind::mock) {
    mock_ = std::make_unique<mock::Server>(mock::Config{.nodes = 3, .log_requests = false});
    primaries_ = {mock_->address(0)};
    url_ = mock_->url();
    return;
  }
  const bool redis = kind == StoreKind::redis || kind == StoreKind::redis_cluster;
  const auto engine = redis ? stack::Engine::redis : stack::Engine::valkey;
  if (isCluster(kind)) {
    cluster_ = idleCluster(engine);
    for (const std::size_t primary : cluster_->primaries()) {
      cluster_->node(primary).shell().requireAll({{"FLUSHALL"}, {"SCRIPT", "FLUSH"}});
      primaries_.push_back(cluster_->address(primary));
    }
    url_ = cluster_->url();
    return;
  }
  server_ = std::make_unique<stack::StoreServer>(engine);
  primaries_ = {server_->address()};
  url_ = server_->url();
}

std::vector<std::string> Store::keys(const std::string& pattern) const {
  std::vector<std::string> keys;
  for (const Address& primary : primaries_) {
    const stack::Reply reply = stack::Shell(primary).require({"KEYS", pattern});
    for (const resp::Frame key : reply.frame().elements()) keys.emplace_back(key.text());
  }
  return keys;
}

}  // namespace lanyard::test
