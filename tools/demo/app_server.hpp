#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "lanyard/lanyard.hpp"

namespace lanyard::demo {

/// Stands for one application server: a client of its own, and the node events that it was told.
class AppServer {
 public:
  AppServer(std::string name, const std::string& url);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const Client& client() const noexcept { return client_; }

  void forgetEvents();
  /// The first event since `forgetEvents` that put the node in this state.
  [[nodiscard]] std::optional<NodeEvent> findEvent(const Address& node, NodeState state) const;

 private:
  Client connect(const std::string& url);

  std::string name_;
  mutable std::mutex mutex_;  // Guards events_.
  std::vector<NodeEvent> events_;
  Client client_;
};

}  // namespace lanyard::demo
