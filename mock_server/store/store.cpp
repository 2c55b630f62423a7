#include "store/store.hpp"

#include <stdexcept>

namespace lanyard::mock {

using std::chrono::floor;
using std::chrono::microseconds;

void Store::tick() {
  now_ = floor<microseconds>(std::chrono::system_clock::now().time_since_epoch()) + offset_;
  for (Keyspace& keys : *databases_) keys.expire(floor<std::chrono::milliseconds>(now_));
}

void Store::advanceClock(microseconds duration) {
  constexpr microseconds latest = std::chrono::years(2200 - 1970);
  tick();
  if (duration < -now_ || duration > latest - now_) {
    throw std::out_of_range("the clock must stay within the years 1970 to 2200");
  }
  offset_ += duration;
  tick();
}

void Store::replace(const Databases& databases) {
  databases_ = std::make_unique<Databases>(databases);
  signalReaders();
}

std::size_t Store::keyCount() const {
  std::size_t count = 0;
  for (const Keyspace& keys : *databases_) count += keys.entries().size();
  return count;
}

}  // namespace lanyard::mock
