#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "stack/store_server.hpp"

namespace lanyard::bench {

using Clock = std::chrono::steady_clock;

struct Settings {
  std::uint64_t seed = 0;
  unsigned rounds = 5;
  double seconds = 1;
  unsigned runs = 20;  ///< Of each fault in `failover`.

  [[nodiscard]] Clock::duration roundTime() const {
    return std::chrono::round<Clock::duration>(std::chrono::duration<double>(seconds));
  }
};

/// What one round measured.
struct Sample {
  double per_second = 0;
  double p99_micros = 0;
};

using Contender = std::function<Sample()>;

/// The median of each contender's rounds. They take turns, after a round that warms them up, so
/// that a change in the machine's load falls on all alike.
std::vector<Sample> interleave(const Settings& settings, const std::vector<Contender>& contenders);

/// For an `inner` contender that leaves the server work for later. It is measured in one stretch,
/// once it has run for `aftermath`; `outer` is measured before it, and as long after it.
std::vector<Sample> surround(const Settings& settings, const Contender& inner,
                             const Contender& outer, Clock::duration aftermath);

/// Calls each step over and over, on a thread of its own, for one round.
Sample repeatOnThreads(const Settings& settings, const std::vector<std::function<void()>>& steps);

double percentile(std::vector<double> values, double fraction);

inline double micros(Clock::duration time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

inline void require(bool condition, const char* problem) {
  if (!condition) throw std::runtime_error(problem);
}

/// Valkey with an append-only file.
stack::StoreSettings storeSettings();

/// Runs a program from the folder of this one, and returns its output. Throws if it fails.
std::string runSibling(std::vector<std::string> arguments, const std::string& input = {});
std::string siblingPath(const std::string& program);

}  // namespace lanyard::bench
