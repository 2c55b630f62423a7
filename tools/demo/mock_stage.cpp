#include "demo/stage.hpp"
#include "lanyard/mock.hpp"

namespace lanyard::demo {
namespace {

class MockStage final : public Stage {
 public:
  [[nodiscard]] std::string description() const override {
    return "Three mock nodes, in this process";
  }
  [[nodiscard]] std::string url() const override { return server_.url(); }
  [[nodiscard]] Address victim() const override { return server_.address(0); }

  std::string killVictim() override {
    server_.kill(0);
    return "Killed " + victim().toString() + ".";
  }

  std::string failOver() override { return "Its calls are resent to the other nodes."; }

  std::string restartVictim() override {
    server_.revive(0);
    return "Restarted " + victim().toString() + ".";
  }

 private:
  mock::Server server_{{.nodes = node_count, .log_requests = false}};
};

}  // namespace

std::unique_ptr<Stage> startMockStage() {
  return std::make_unique<MockStage>();
}

}  // namespace lanyard::demo
