#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>

#include "base/clock.hpp"
#include "lanyard/options.hpp"

namespace lanyard::objects {

/// Gets credentials anew, by the deadline.
using CredentialSource = std::function<Result<S3Credentials>(Instant deadline)>;

/// Keeps credentials, and renews them in a caller's thread well before they expire. Thread-safe,
/// and asks the source one call at a time.
class CredentialCache {
 public:
  using Time = std::chrono::system_clock::time_point;

  CredentialCache(CredentialSource source, LogSink log)
      : source_(std::move(source)), log_(std::move(log)) {}

  /// While the present ones are valid, it neither fails nor waits for another thread's renewal.
  Result<S3Credentials> get(Time now, Instant deadline);

  /// S3 has refused these, so the next `get` asks the source, unless they are already replaced.
  void reject(const S3Credentials& refused);

 private:
  struct Held {
    S3Credentials credentials;
    Time renew_at;
  };

  [[nodiscard]] std::optional<Held> valid(Time now) const;
  void keep(const S3Credentials& credentials, Time renew_at);

  const CredentialSource source_;
  const LogSink log_;
  std::mutex renewal_;  // Held while the source is asked.
  mutable std::mutex mutex_;
  std::optional<Held> held_;  // Guarded by mutex_.
};

bool sameCredentials(const S3Credentials& left, const S3Credentials& right);

}  // namespace lanyard::objects
