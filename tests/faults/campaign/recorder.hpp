#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <ostream>

#include "faults/campaign/history.hpp"
#include "lanyard/client.hpp"

namespace lanyard::campaign {

/// Makes calls and streams them out, so that the history takes no memory. Thread-safe.
class Recorder {
 public:
  Recorder(const Client& client, unsigned number, std::ostream& out)
      : client_(client), number_(number), out_(out) {}

  /// Makes the blocking call that `call` describes, and returns it with its answer. A write's
  /// value is given a unique start, and what `call.value` held follows that.
  Call perform(Call call);
  /// The same with the async form. `isRevoked` has none, and is answered at once.
  void launch(Call call);
  [[nodiscard]] std::size_t inFlight() const { return in_flight_; }

  /// Also flushes.
  void record(const Usage& usage);

 private:
  void begin(Call& call);
  template <typename T>
  Call finish(Call call, const Result<T>& result);

  const Client& client_;
  const unsigned number_;
  std::atomic<std::uint64_t> writes_ = 0;
  std::atomic<std::size_t> in_flight_ = 0;
  std::mutex mutex_;  // Guards out_.
  std::ostream& out_;
};

}  // namespace lanyard::campaign
