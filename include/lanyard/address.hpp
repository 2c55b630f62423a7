#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "lanyard/result.hpp"

namespace lanyard {

/// Where a node listens.
struct Address {
  std::string host;  ///< A name, or an IPv4 or IPv6 address without brackets.
  std::uint16_t port = 0;

  /// Reads `host:port` or `[v6]:port`. The port may be left out if `default_port` is not 0.
  static Result<Address> parse(std::string_view text, std::uint16_t default_port = 0);

  /// The form that `parse` reads.
  [[nodiscard]] std::string toString() const;

  friend auto operator<=>(const Address&, const Address&) = default;
};

}  // namespace lanyard
