#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <memory>
#include <utility>

#include "store/keyspace.hpp"

namespace lanyard::mock {

inline constexpr std::size_t database_count = 16;

class Databases : public std::array<Keyspace, database_count> {};

/// The data and the clock that all nodes share.
class Store {
 public:
  /// Reads the clock and frees the keys that have expired. Time stands still between ticks, so a
  /// script sees one instant.
  void tick();
  /// Since the Unix epoch, at the last tick.
  [[nodiscard]] std::chrono::microseconds now() const { return now_; }
  void advanceClock(std::chrono::microseconds duration);

  [[nodiscard]] Keyspace& database(std::size_t index) { return databases_->at(index); }
  [[nodiscard]] const Databases& databases() const { return *databases_; }
  void replace(const Databases& databases);
  [[nodiscard]] std::size_t keyCount() const;

  /// Notes that a blocked reader may now have something to read.
  void signalReaders() { readers_signalled_ = true; }
  bool takeSignal() { return std::exchange(readers_signalled_, false); }

 private:
  std::unique_ptr<Databases> databases_ = std::make_unique<Databases>();
  std::chrono::microseconds offset_{};
  std::chrono::microseconds now_{};
  bool readers_signalled_ = false;
};

}  // namespace lanyard::mock
