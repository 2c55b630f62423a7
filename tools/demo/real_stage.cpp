#include <deque>

#include "demo/stage.hpp"
#include "stack/process.hpp"
#include "stack/replica_set.hpp"
#include "stack/zookeeper_server.hpp"

namespace lanyard::demo {
namespace {

class RealStage final : public Stage {
 public:
  RealStage() {
    for (const auto& node : nodes_.addresses()) {
      stack::Process& agent = agents_.emplace_back(stack::Command{
          LANYARD_COMMAND, "--url", zookeeper_.url(), "agent", "--node", node.toString()});
      agent.waitUntilReady([&] { return isRegistered(node); });
    }
  }

  [[nodiscard]] std::string description() const override {
    return "A Redis primary and two replicas, each put in ZooKeeper by `lanyard agent`";
  }
  [[nodiscard]] std::string url() const override { return zookeeper_.url(); }
  [[nodiscard]] Address victim() const override { return nodes_.addresses().front(); }

  std::string killVictim() override {
    nodes_.node(0).kill();
    return "Killed the primary, " + victim().toString() + ", with SIGKILL.";
  }

  std::string failOver() override {
    nodes_.promote(nodes_.freshestReplica());
    agents_.front().waitUntilReady([&] { return !isRegistered(victim()); });
    return "Promoted the replica " + nodes_.primary().address().toString() +
           ". The dead node's agent takes it out of ZooKeeper.";
  }

  std::string restartVictim() override {
    nodes_.rejoin(0);
    agents_.front().waitUntilReady([&] { return isRegistered(victim()); });
    return "Restarted " + victim().toString() + " as a replica. Its agent lists it again.";
  }

 private:
  [[nodiscard]] bool isRegistered(const Address& node) const {
    return zookeeper_.ask("dump").find(node.toString()) != std::string::npos;
  }

  stack::ZooKeeperServer zookeeper_;
  stack::ReplicaSet nodes_{node_count - 1};
  std::deque<stack::Process> agents_;
};

}  // namespace

std::unique_ptr<Stage> startRealStage() {
  return std::make_unique<RealStage>();
}

}  // namespace lanyard::demo
