#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace lanyard {

/// From OpenSSL's generator. Both throw std::runtime_error if it has no entropy.
std::uint64_t randomNumber();
/// `length` characters of base64, six bits each.
std::string randomId(std::size_t length);

}  // namespace lanyard
