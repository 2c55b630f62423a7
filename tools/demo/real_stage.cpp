#include "demo/stage.hpp"
#include "stack/directory.hpp"
#include "stack/replica_set.hpp"

namespace lanyard::demo {
namespace {

class RealStage final : public Stage {
 public:
  RealStage() { directory_.add(nodes_.addresses()); }

  [[nodiscard]] std::string description() const override {
    return "A Redis primary and two replicas, each put in ZooKeeper by `lanyard agent`";
  }
  [[nodiscard]] std::string url() const override { return directory_.url(); }
  [[nodiscard]] Address victim() const override { return nodes_.addresses().front(); }

  std::string killVictim() override {
    nodes_.node(0).kill();
    return "Killed the primary, " + victim().toString() + ", with SIGKILL.";
  }

  std::string failOver() override {
    nodes_.promote(nodes_.freshestReplica());
    directory_.await(victim(), false);
    return "Promoted the replica " + nodes_.primary().address().toString() +
           ". The dead node's agent takes it out of ZooKeeper.";
  }

  std::string restartVictim() override {
    nodes_.rejoin(0);
    directory_.await(victim(), true);
    return "Restarted " + victim().toString() + " as a replica. Its agent lists it again.";
  }

 private:
  stack::Directory directory_{LANYARD_COMMAND};
  stack::ReplicaSet nodes_{node_count - 1};
};

}  // namespace

std::unique_ptr<Stage> startRealStage() {
  return std::make_unique<RealStage>();
}

}  // namespace lanyard::demo
