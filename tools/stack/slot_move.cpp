#include "stack/slot_move.hpp"

#include <utility>

namespace lanyard::stack {
namespace {

std::string idOf(Shell& node) {
  return node.require({"CLUSTER", "MYID"}).text();
}

/// All but the keys.
Command migrateTo(const StoreServer& target) {
  const StoreSettings& settings = target.settings();
  const Address address = settings.tls ? target.tlsAddress() : target.address();
  const auto timeout = std::chrono::milliseconds(patience).count();
  Command command{"MIGRATE", address.host, std::to_string(address.port),
                  "",        "0",          std::to_string(timeout),
                  "REPLACE"};
  if (!settings.password.empty()) {
    command.insert(command.end(), {"AUTH2", administrator, settings.password});
  }
  command.emplace_back("KEYS");
  return command;
}

}  // namespace

SlotMove::SlotMove(const StoreServer& source, const StoreServer& target,
                   std::vector<std::size_t> slots)
    : source_(source.shell()),
      target_(target.shell()),
      target_id_(idOf(target_)),
      migrate_(migrateTo(target)),
      slots_(std::move(slots)) {
  setSlots(target_, "IMPORTING", idOf(source_));
  setSlots(source_, "MIGRATING", target_id_);
}

void SlotMove::setSlots(Shell& shell, const std::string& state, const std::string& id) const {
  // Sent together, they cost the server one rewrite of its Cluster file.
  std::vector<Command> commands;
  commands.reserve(slots_.size());
  for (const std::size_t slot : slots_) {
    commands.push_back({"CLUSTER", "SETSLOT", std::to_string(slot), state, id});
  }
  shell.requireAll(commands);
}

void SlotMove::moveKeys(const std::vector<std::string>& keys) {
  Command command = migrate_;
  command.insert(command.end(), keys.begin(), keys.end());
  source_.require(command);
}

void SlotMove::finish() {
  for (const std::size_t slot : slots_) {
    for (;;) {
      const Reply reply =
          source_.require({"CLUSTER", "GETKEYSINSLOT", std::to_string(slot), "500"});
      std::vector<std::string> keys;
      for (const resp::Frame key : reply.frame().elements()) keys.emplace_back(key.text());
      if (keys.empty()) break;
      moveKeys(keys);
    }
  }
  setSlots(target_, "NODE", target_id_);
  setSlots(source_, "NODE", target_id_);
}

}  // namespace lanyard::stack
