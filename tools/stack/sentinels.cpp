#include "stack/sentinels.hpp"

#include <algorithm>
#include <sstream>

namespace lanyard::stack {
namespace {

constexpr std::size_t sentinel_count = 3;
constexpr const char* set_name = "lanyard";
constexpr const char* config_name = "sentinel.conf";

}  // namespace

Sentinels::Sentinel::Sentinel(const StoreServer& primary, std::chrono::milliseconds down_after)
    : engine_(primary.settings().engine) {
  std::ostringstream config;
  config << "bind " << address().host << "\nport " << address().port << '\n';
  const auto set = [&config](const char* setting) -> std::ostream& {
    return config << "sentinel " << setting << ' ' << set_name << ' ';
  };
  set("monitor") << primary.address().host << ' ' << primary.address().port << ' '
                 << sentinel_count / 2 + 1 << '\n';
  set("down-after-milliseconds") << down_after.count() << '\n';
  // After a split vote, the next waits for twice this.
  set("failover-timeout") << down_after.count() * 3 / 2 << '\n';
  // A write needs a replica, so none is kept waiting for its turn to follow the new primary.
  set("parallel-syncs") << "100\n";
  if (const std::string& password = primary.settings().password; !password.empty()) {
    set("auth-user") << administrator << '\n';
    set("auth-pass") << configWord(password) << '\n';
  }
  folder().write(config_name, config.str());
  restart();
}

std::unique_ptr<Process> Sentinels::Sentinel::launch() const {
  return std::make_unique<Process>(
      std::vector<std::string>{programOf(engine_), folder().file(config_name), "--sentinel"});
}

bool Sentinels::Sentinel::ready() const {
  return ask("MASTER").frame().is(resp::Type::array);
}

Reply Sentinels::Sentinel::ask(const std::string& subcommand) const {
  return Shell(address()).require({"SENTINEL", subcommand, set_name});
}

Sentinels::Sentinels(ReplicaSet& set, std::chrono::milliseconds down_after) : set_(set) {
  while (sentinels_.size() < sentinel_count) sentinels_.emplace_back(set.primary(), down_after);
  for (const Sentinel& sentinel : sentinels_) {
    sentinel.process().waitUntilReady([&] {
      return sentinel.ask("SENTINELS").frame().elements().size() == sentinel_count - 1 &&
             sentinel.ask("REPLICAS").frame().elements().size() == set.size() - 1;
    });
  }
}

void Sentinels::settle() {
  std::size_t primary = 0;
  const auto is_chosen = [&](std::size_t index) {
    const std::string port = std::to_string(set_.node(index).address().port);
    return set_.node(index).live() && std::ranges::all_of(sentinels_, [&](const Sentinel& one) {
             return one.ask("GET-MASTER-ADDR-BY-NAME").frame().elements().at(1).text() == port;
           });
  };
  sentinels_.front().process().waitUntilReady([&] {
    for (primary = 0; primary < set_.size(); ++primary) {
      if (is_chosen(primary)) return true;
    }
    return false;
  });
  set_.acceptPrimary(primary);
}

}  // namespace lanyard::stack
