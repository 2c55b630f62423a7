#include "nodes/directory.hpp"

#include <algorithm>

namespace lanyard::mock {

class Directory::Subscription final : public Watch {
 public:
  Subscription(std::shared_ptr<Directory> directory, std::list<Listener>::iterator listener)
      : directory_(std::move(directory)), listener_(listener) {}
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;

  ~Subscription() override {
    const std::lock_guard lock(directory_->mutex_);
    directory_->listeners_.erase(listener_);
  }

 private:
  std::shared_ptr<Directory> directory_;
  std::list<Listener>::iterator listener_;
};

std::unique_ptr<Membership::Watch> Directory::watch(Listener listener) {
  const std::lock_guard lock(mutex_);
  listener(addresses_);
  listeners_.push_front(std::move(listener));
  return std::make_unique<Subscription>(shared_from_this(), listeners_.begin());
}

void Directory::setListed(const Address& address, bool listed) {
  const std::lock_guard lock(mutex_);
  if (listed == (std::ranges::find(addresses_, address) != addresses_.end())) return;
  if (listed) {
    addresses_.push_back(address);
  } else {
    std::erase(addresses_, address);
  }
  for (const Listener& listener : listeners_) listener(addresses_);
}

}  // namespace lanyard::mock
