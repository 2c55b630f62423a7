#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "lanyard/client.hpp"

namespace lanyard::test {

/// Threads that each count upwards in a record of their own, by compare-and-set, and read each
/// count back. A write that is lost or applied twice, or another call's reply, breaks the count.
class Load {
 public:
  explicit Load(const Client& client, std::size_t threads = 4);
  Load(const Load&) = delete;
  Load& operator=(const Load&) = delete;
  ~Load();

  /// Waits for so many more counts, or for a problem. False if the threads are stuck.
  [[nodiscard]] bool advances(std::size_t counts = 50) const;
  /// Says what went wrong, a line for each thread that failed. Empty if nothing did.
  [[nodiscard]] std::string stop();

 private:
  void count(const Client& client, const std::string& uid);

  std::atomic<bool> stopping_ = false;
  std::atomic<std::size_t> counts_ = 0;
  std::mutex mutex_;
  std::string problems_;
  std::vector<std::thread> threads_;
};

}  // namespace lanyard::test
