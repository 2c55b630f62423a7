#pragma once

#include <cstdint>
#include <string>

namespace lanyard::bench {

/// `user-` and ten scattered digits. Numbers below a billion all give different uids.
inline std::string uidOf(std::uint64_t seed, std::uint64_t number) {
  constexpr std::uint64_t ten_digits = 10'000'000'000;
  constexpr std::uint64_t coprime = 6'180'339'887;
  const std::uint64_t digits = (seed % ten_digits + number * coprime) % ten_digits;
  return "user-" + std::to_string(ten_digits + digits).substr(1);
}

}  // namespace lanyard::bench
