#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanyard/address.hpp"

namespace lanyard::options {

inline constexpr std::uint16_t default_node_port = 6379;

/// Reads `host[:port][,host[:port]]`. It gives no reason for a refusal, because text that is not
/// an address is often a misplaced password.
std::optional<std::vector<Address>> parseAddresses(std::string_view text,
                                                   std::uint16_t default_port);
std::string formatAddresses(const std::vector<Address>& addresses);

/// The `zookeeper` option: some ZooKeeper servers and a path in their tree.
struct Ensemble {
  static std::optional<Ensemble> parse(std::string_view text);
  [[nodiscard]] std::string toString() const { return formatAddresses(servers) + path; }

  std::vector<Address> servers;
  std::string path;  ///< Starts with a slash and does not end with one.
};

}  // namespace lanyard::options
