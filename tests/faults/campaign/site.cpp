#include "faults/campaign/site.hpp"

#include <algorithm>

namespace lanyard::campaign {

Site::Site(stack::Engine engine) : cluster_(engine) {
  const Options options = *Options::fromUrl(url());
  for (std::size_t node = 0; node < cluster_.size(); ++node) {
    const Address front = relays_.emplace_back(cluster_.address(node)).address();
    stack::Shell shell = cluster_.node(node).shell();
    shell.require({"CONFIG", "SET", "cluster-announce-port", std::to_string(front.port)});
    shell.require({"CONFIG", "REWRITE"});
    registrations_.emplace_back(*zooKeeperRegistration(options, front))->setListed(true);
  }
  for (std::size_t node = 0; node < cluster_.size(); ++node) {
    cluster_.node(node).process().waitUntilReady([&] { return knowsEveryRelay(node); });
  }
  cluster_.settle();
}

bool Site::knowsEveryRelay(std::size_t node) {
  const std::string members = cluster_.node(node).call({"CLUSTER", "NODES"}).text();
  return std::ranges::all_of(relays_, [&](const test::Relay& relay) {
    return members.find(relay.address().toString() + '@') != std::string::npos;
  });
}

}  // namespace lanyard::campaign
