#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "lanyard/address.hpp"

namespace lanyard::demo {

inline constexpr std::size_t node_count = 3;

/// The storage nodes that the story plays on. Each step returns a line that says what it did.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  [[nodiscard]] virtual std::string description() const = 0;
  [[nodiscard]] virtual std::string url() const = 0;
  /// The node that is to die.
  [[nodiscard]] virtual Address victim() const = 0;

  virtual std::string killVictim() = 0;
  /// Whatever it takes for the other nodes to serve alone.
  virtual std::string failOver() = 0;
  virtual std::string restartVictim() = 0;
};

std::unique_ptr<Stage> startMockStage();
std::unique_ptr<Stage> startRealStage();

}  // namespace lanyard::demo
