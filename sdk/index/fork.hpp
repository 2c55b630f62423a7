#pragma once

#include <atomic>
#include <mutex>

namespace lanyard::index {

/// A mutex that is free in the child of a fork, whoever held it in the parent. What it guards must
/// therefore be usable wherever its holder is stopped. Nothing is locked before a fork, so a fork
/// neither waits for a merge nor can deadlock with another library's handlers.
class ForkSafeMutex {
 public:
  ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;
  ~ForkSafeMutex();

  /// The mutex to lock in this process.
  std::mutex& get();

 private:
  struct Generation;
  std::atomic<Generation*> current_;
};

}  // namespace lanyard::index
