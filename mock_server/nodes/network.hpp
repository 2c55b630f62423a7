#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "lanyard/address.hpp"

namespace lanyard::mock {

struct Backend;

/// The nodes' sockets, and the thread that serves them.
class Network {
 public:
  explicit Network(Backend& backend);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  /// Runs `task` on the network's thread, waits for it and rethrows what it throws.
  void run(const std::function<void()>& task);

  // The rest may be called only from a task. An unknown node throws std::out_of_range.

  /// Opens the next node's port; a free one if `port` is 0.
  void addNode(std::uint16_t port);
  [[nodiscard]] Address address(std::size_t node) const;
  void setListening(std::size_t node, bool listening);
  void setFrozen(std::size_t node, bool frozen);
  void disconnect(std::size_t node);
  [[nodiscard]] std::size_t connections(std::size_t node);

 private:
  struct Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace lanyard::mock
