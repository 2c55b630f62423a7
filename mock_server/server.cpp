#include <stdexcept>
#include <tuple>

#include "lanyard/mock.hpp"
#include "nodes/backend.hpp"
#include "nodes/directory.hpp"
#include "nodes/network.hpp"
#include "options/url_text.hpp"

namespace lanyard::mock {
namespace {

constexpr std::size_t most_nodes = 256;

Config checked(Config config) {
  if (config.nodes == 0 || config.nodes > most_nodes) {
    throw std::invalid_argument("nodes must be from 1 to " + std::to_string(most_nodes));
  }
  if (!config.user.empty() && config.password.empty()) {
    throw std::invalid_argument("a user needs a password");
  }
  return config;
}

std::uint16_t portOf(const Config& config, std::size_t node) {
  if (config.first_port == 0) return 0;
  const std::size_t port = config.first_port + node;
  if (port > std::numeric_limits<std::uint16_t>::max()) {
    throw std::invalid_argument("the first port is too high for that many nodes");
  }
  return static_cast<std::uint16_t>(port);
}

}  // namespace

struct Server::Parts {
  explicit Parts(Config config) : backend(checked(std::move(config))) {}

  /// The result of `task`, run on the network's thread.
  template <typename Task>
  auto ask(Task task) {
    std::optional<decltype(task())> answer;
    network.run([&] { answer = task(); });
    return std::move(answer).value();
  }

  Backend backend;
  std::shared_ptr<Directory> directory = std::make_shared<Directory>();
  Network network{backend};
};

Server::Server(Config config) : parts_(std::make_unique<Parts>(std::move(config))) {
  for (std::size_t node = 0; node < parts_->backend.config.nodes; ++node) addNode();
}

Server::~Server() = default;

std::string Server::url() const {
  const Config& config = parts_->backend.config;
  std::string url = "redis://";
  if (!config.password.empty()) {
    url += options::escape(config.user) + ':' + options::escape(config.password) + '@';
  }
  const std::size_t count = nodeCount();
  for (std::size_t node = 0; node < count; ++node) {
    url += (node == 0 ? "" : ",") + address(node).toString();
  }
  return count == 1 ? url : url + "?topology=fronts";
}

Options Server::options() const {
  Options options;
  options.user = parts_->backend.config.user;
  options.password = parts_->backend.config.password;
  options.topology = Topology::fronts;
  options.membership = parts_->directory;
  return options;
}

Address Server::address(std::size_t node) const {
  return parts_->ask([&] { return parts_->network.address(node); });
}

std::size_t Server::nodeCount() const {
  return parts_->ask([&] { return parts_->backend.processes.size(); });
}

void Server::kill(std::size_t node) {
  parts_->network.run([&] {
    parts_->network.setListening(node, false);
    parts_->network.disconnect(node);
    parts_->backend.processes[node] = Process();
  });
}

void Server::freeze(std::size_t node) {
  parts_->network.run([&] { parts_->network.setFrozen(node, true); });
}

void Server::refuse(std::size_t node) {
  parts_->network.run([&] { parts_->network.setListening(node, false); });
}

void Server::revive(std::size_t node) {
  parts_->network.run([&] {
    parts_->network.setListening(node, true);
    parts_->network.setFrozen(node, false);
  });
}

void Server::disconnect(std::size_t node) {
  parts_->network.run([&] { parts_->network.disconnect(node); });
}

void Server::inject(Fault fault) {
  if (fault.node) std::ignore = address(*fault.node);  // Throws if there is no such node.
  parts_->network.run([&] { parts_->backend.faults.add(std::move(fault)); });
}

void Server::clearFaults() {
  parts_->network.run([&] { parts_->backend.faults.clear(); });
}

std::size_t Server::pendingFaults() const {
  return parts_->ask([&] { return parts_->backend.faults.size(); });
}

std::vector<std::string> Server::releaseHeld() {
  return parts_->ask([&] { return parts_->backend.releaseHeld(); });
}

std::size_t Server::addNode() {
  const std::size_t node = parts_->ask([&] {
    auto& processes = parts_->backend.processes;
    parts_->network.addNode(portOf(parts_->backend.config, processes.size()));
    processes.emplace_back();
    return processes.size() - 1;
  });
  list(node);
  return node;
}

void Server::unlist(std::size_t node) {
  parts_->directory->setListed(address(node), false);
}

void Server::list(std::size_t node) {
  parts_->directory->setListed(address(node), true);
}

void Server::advanceClock(std::chrono::microseconds duration) {
  parts_->network.run([&] { parts_->backend.store.advanceClock(duration); });
}

void Server::flushScripts() {
  parts_->network.run([&] {
    for (Process& process : parts_->backend.processes) process.interpreter.flush();
  });
}

Snapshot Server::snapshot() const {
  const Store& store = parts_->backend.store;
  return Snapshot(parts_->ask([&] { return std::make_shared<Databases>(store.databases()); }));
}

void Server::restore(const Snapshot& snapshot) {
  parts_->network.run([&] { parts_->backend.store.replace(*snapshot.databases_); });
}

std::size_t Server::keyCount() const {
  return parts_->ask([&] {
    parts_->backend.store.tick();
    return parts_->backend.store.keyCount();
  });
}

std::vector<Request> Server::requests() const {
  return parts_->ask([&] { return parts_->backend.log.requests(); });
}

void Server::clearRequests() {
  parts_->network.run([&] { parts_->backend.log = {}; });
}

std::size_t Server::connections(std::size_t node) const {
  return parts_->ask([&] { return parts_->network.connections(node); });
}

}  // namespace lanyard::mock
