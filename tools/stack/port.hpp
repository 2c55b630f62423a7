#pragma once

#include <cstdint>

#include "lanyard/address.hpp"
#include "stack/descriptor.hpp"

namespace lanyard::stack {

/// A free loopback port. While this lives, no other Port in any process has the same number, and
/// the kernel gives it to no outgoing connection, so a server that restarts finds it free again.
class Port {
 public:
  Port();

  [[nodiscard]] std::uint16_t number() const noexcept { return number_; }
  [[nodiscard]] Address address() const { return {"127.0.0.1", number_}; }

 private:
  bool claim();

  std::uint16_t number_ = 0;
  Descriptor claim_;
};

}  // namespace lanyard::stack
