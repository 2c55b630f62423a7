#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <string>

#include "stack/replica_set.hpp"

namespace lanyard::stack {

/// Three Sentinels that watch a ReplicaSet and fail it over. When constructed they know of each
/// other and of every replica.
class Sentinels {
 public:
  explicit Sentinels(ReplicaSet& set,
                     std::chrono::milliseconds down_after = std::chrono::seconds(3));

  /// Waits until they agree on a live primary that every other live node follows, and tells the
  /// ReplicaSet of it.
  void settle();

 private:
  class Sentinel final : public Server {
   public:
    Sentinel(const StoreServer& primary, std::chrono::milliseconds down_after);
    /// SENTINEL, the subcommand, and the name under which the set is watched.
    [[nodiscard]] Reply ask(const std::string& subcommand) const;

   private:
    [[nodiscard]] std::unique_ptr<Process> launch() const override;
    [[nodiscard]] bool ready() const override;

    Engine engine_;
  };

  ReplicaSet& set_;
  std::deque<Sentinel> sentinels_;
};

}  // namespace lanyard::stack
