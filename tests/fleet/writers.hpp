#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <stop_token>
#include <vector>

#include "fleet/site.hpp"

namespace lanyard::fleet {

/// One confirmed call of `revoke`.
struct Batch {
  std::size_t first = 0;
  std::size_t count = 0;
  Stamp stamp;
};

/// Eight clients that between them revoke the users below `total`, in batches of random sizes
/// that are spread evenly over `duration`.
class Writers {
 public:
  Writers(const Site& site, std::uint64_t seed, std::size_t total, std::chrono::seconds duration);
  Writers(const Writers&) = delete;
  Writers& operator=(const Writers&) = delete;
  ~Writers() { stop_.request_stop(); }

  [[nodiscard]] bool finished() const;
  /// Waits for them, and throws what any of them threw.
  void join();
  /// The batches that were confirmed after the first `known`.
  [[nodiscard]] std::vector<Batch> batches(std::size_t known = 0) const;

 private:
  void write(const Client& client, std::uint64_t own_seed);

  std::uint64_t seed_;
  std::size_t total_;
  std::chrono::microseconds duration_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<std::size_t> next_user_ = 0;
  std::stop_source stop_;
  mutable std::mutex mutex_;
  std::vector<Batch> batches_;  // Guarded by mutex_.
  std::vector<std::future<void>> threads_;
};

/// Asks a gateway about every revocation as soon as the gateway claims to be complete past its
/// stamp, and about earlier ones again at random.
class Sampler {
 public:
  struct Tally {
    std::size_t revoked = 0;
    std::size_t valid = 0;  ///< Each is a broken promise.
    std::size_t errors = 0;
  };

  Sampler(const Client& gateway, const Writers& writers, std::uint64_t seed);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler() { stop_.request_stop(); }

  Tally stop();

 private:
  std::stop_source stop_;
  std::future<Tally> thread_;
};

}  // namespace lanyard::fleet
