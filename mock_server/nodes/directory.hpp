#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "lanyard/membership.hpp"

namespace lanyard::mock {

/// The mock's Membership. Clients share it, so it may outlive the server.
class Directory final : public Membership, public std::enable_shared_from_this<Directory> {
 public:
  [[nodiscard]] std::unique_ptr<Watch> watch(Listener listener) override;

  /// Every listener has been told when this returns.
  void setListed(const Address& address, bool listed);

 private:
  class Subscription;

  std::mutex mutex_;  // Guards the rest, and is held while a listener runs.
  std::vector<Address> addresses_;
  std::list<Listener> listeners_;
};

}  // namespace lanyard::mock
