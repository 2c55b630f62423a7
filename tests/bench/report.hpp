#pragma once

#include <cstdint>
#include <string>

#include "bench/measure.hpp"

namespace lanyard::bench {

enum class Unit : std::uint8_t { per_second, millis, micros, nanos, bytes };

struct Target {
  enum class Kind : std::uint8_t { times_better, times_at_most };

  /// The ratio is how many times better Lanyard's figure is than the peer's.
  static Target atLeast(double ratio) { return {Kind::times_better, ratio}; }
  /// The ratio is Lanyard's figure over the baseline.
  static Target atMost(double ratio) { return {Kind::times_at_most, ratio}; }

  Kind kind;
  double ratio;
};

struct Row {
  std::string work;
  Unit unit;
  double figure;
  std::string peer;
  double peer_figure;
  Target target;
};

// A Markdown table on standard output.
void printHeading(const Settings& settings);
void print(const Row& row);

}  // namespace lanyard::bench
