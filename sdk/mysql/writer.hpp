#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "mysql/batch.hpp"

namespace lanyard::mysql {

/// Serves the calls that take a stamp. Whatever arrives during one transaction goes in the next,
/// and is tried again until its deadline. Thread-safe.
class Writer {
 public:
  Writer(const Options& options, const JournalUrl& url);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { close({}); }

  /// Connects, and starts the thread.
  Result<void> start();
  /// `call.done` is called once, on the writer's thread, or here if the writer is closed.
  void submit(Call call);
  void close(std::chrono::milliseconds grace);

 private:
  void run();
  bool takeArrivals();
  [[nodiscard]] std::vector<std::shared_ptr<Call>> nextBatch() const;
  void serve(Batch& batch);
  void expire();
  void pause(std::chrono::milliseconds duration);
  void fail(Call& call, const Failure& failure) const;

  const std::chrono::milliseconds timeout_;
  Session session_;

  // Touched only on the thread.
  std::deque<std::shared_ptr<Call>> calls_;  // By deadline.
  Failure last_failure_ = silence();
  unsigned failures_ = 0;

  std::mutex mutex_;  // Guards the members below.
  std::condition_variable changed_;
  std::vector<std::shared_ptr<Call>> arrivals_;
  bool accepting_ = true;
  bool stopping_ = false;
  bool running_ = false;

  std::once_flag joined_;
  std::thread thread_;
};

}  // namespace lanyard::mysql
