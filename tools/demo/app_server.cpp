#include "demo/app_server.hpp"

#include <utility>

namespace lanyard::demo {

AppServer::AppServer(std::string name, const std::string& url)
    : name_(std::move(name)), client_(connect(url)) {}

Client AppServer::connect(const std::string& url) {
  Options options = *Options::fromUrl(url);
  options.on_node_event = [this](const NodeEvent& event) {
    const std::lock_guard lock(mutex_);
    events_.push_back(event);
  };
  return *Client::connect(options);
}

void AppServer::forgetEvents() {
  const std::lock_guard lock(mutex_);
  events_.clear();
}

std::optional<NodeEvent> AppServer::findEvent(const Address& node, NodeState state) const {
  const std::lock_guard lock(mutex_);
  for (const auto& event : events_) {
    if (event.address == node && event.state == state) return event;
  }
  return std::nullopt;
}

}  // namespace lanyard::demo
