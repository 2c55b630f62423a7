#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "commands/words.hpp"
#include "lanyard/mock.hpp"

namespace lanyard::mock {

/// The injected faults that are not yet used up.
class Faults {
 public:
  void add(Fault fault);
  void clear() { faults_.clear(); }
  [[nodiscard]] std::size_t size() const { return faults_.size(); }

  /// The oldest fault that the request meets, which is charged one use.
  std::optional<Fault> take(std::size_t node, Words words);

 private:
  std::vector<Fault> faults_;
};

}  // namespace lanyard::mock
