#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "lanyard/lanyard.hpp"

namespace lanyard::demo {

struct Tally {
  std::uint64_t calls = 0;
  std::uint64_t failed_calls = 0;
  std::uint64_t wrong_values = 0;
  std::chrono::steady_clock::duration slowest_call{};
  std::string first_fault;
};

/// Users who each write to their session through one client and read it back through the other,
/// changing sides every time, as fast as they can.
class Load {
 public:
  static constexpr int users = 16;

  Load(const Client& first, const Client& second);

  [[nodiscard]] Tally tally() const;
  /// Lets the calls under way finish.
  void stop() { threads_.clear(); }

 private:
  void browse(const std::stop_token& stop, const std::string& uid, const Client* writer,
              const Client* reader);
  template <typename Call>
  auto count(Call call);

  mutable std::mutex mutex_;  // Guards tally_.
  Tally tally_;
  std::vector<std::jthread> threads_;
};

}  // namespace lanyard::demo
