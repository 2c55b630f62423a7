#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "base/stop_signal.hpp"
#include "journal/journal.hpp"
#include "lanyard/options.hpp"

namespace lanyard {

/// The journal in MySQL, which may be opened only after the client has started. Thread-safe.
class MySqlLink {
 public:
  using Defer = std::function<void(std::function<void()>)>;

  /// Makes the first attempt.
  MySqlLink(Options options, Defer defer);
  ~MySqlLink();

  /// The journal, or why the last attempt to open it failed.
  [[nodiscard]] Result<journal::Journal*> get() const;
  /// After a failed attempt: makes more in the background.
  void keepTrying();
  void close(std::chrono::milliseconds grace);

 private:
  bool tryToOpen();

  const Options options_;
  const Defer defer_;

  mutable std::mutex mutex_;
  Result<std::unique_ptr<journal::Journal>> journal_;  // Guarded by mutex_.

  StopSignal stop_;
  std::once_flag joined_;
  std::thread opener_;
};

}  // namespace lanyard
