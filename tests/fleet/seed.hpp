#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>

#include "base/random.hpp"

namespace lanyard::fleet {

/// LANYARD_SEED, or a fresh one. It is printed, so that a run can be repeated.
inline std::uint64_t chooseSeed() {
  const char* const given = std::getenv("LANYARD_SEED");
  const std::uint64_t seed = given != nullptr ? std::stoull(given) : randomNumber();
  std::cout << "LANYARD_SEED=" << seed << std::endl;
  return seed;
}

}  // namespace lanyard::fleet
