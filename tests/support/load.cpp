#include "support/load.hpp"

#include <exception>
#include <stdexcept>
#include <tuple>

#include "base/random.hpp"
#include "support/servers.hpp"

namespace lanyard::test {

Load::Load(const Client& client, std::size_t threads) {
  while (threads_.size() < threads) {
    threads_.emplace_back([this, &client, uid = "load-" + randomId(8)] {
      try {
        count(client, uid);
      } catch (const std::exception& problem) {
        const std::lock_guard lock(mutex_);
        problems_ += uid + ": " + problem.what() + "\n";
        stopping_ = true;
      }
    });
  }
}

Load::~Load() {
  std::ignore = stop();
}

void Load::count(const Client& client, const std::string& uid) {
  const Key key{uid, "load", "count"};
  Client::Value last;
  for (std::size_t number = 0; !stopping_; ++number) {
    const std::string next = uid + "/" + std::to_string(number);
    if (!*client.compareAndSet(key, last, next)) throw std::runtime_error("cannot set " + next);
    last = *client.get(key);
    if (last != next) throw std::runtime_error("read " + last.value_or("nothing") + " for " + next);
    ++counts_;
    // Leaves the servers a share of a small machine.
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

bool Load::advances(std::size_t counts) const {
  const std::size_t goal = counts_ + counts;
  return eventually([&] { return stopping_ || counts_ >= goal; });
}

std::string Load::stop() {
  stopping_ = true;
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
  return problems_;
}

}  // namespace lanyard::test
