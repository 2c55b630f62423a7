#include "stack/directory.hpp"

#include "stack/shell.hpp"

namespace lanyard::stack {

void Directory::add(const std::vector<Address>& nodes) {
  for (const Address& node : nodes) {
    agents_.try_emplace(node,
                        Command{program_, "--url", url(), "agent", "--node", node.toString()});
  }
  for (const Address& node : nodes) await(node, true);
}

void Directory::remove(const Address& node) {
  agents_.at(node).stop();
  agents_.erase(node);
  zookeeper_.process().waitUntilReady([&] { return !lists(node); });
}

void Directory::await(const Address& node, bool listed) {
  agents_.at(node).waitUntilReady([&] { return lists(node) == listed; });
}

bool Directory::lists(const Address& node) const {
  return zookeeper_.ask("dump").find('/' + node.toString() + '-') != std::string::npos;
}

}  // namespace lanyard::stack
