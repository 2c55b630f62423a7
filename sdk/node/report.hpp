#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanyard/address.hpp"
#include "lanyard/result.hpp"

namespace lanyard::node {

/// What a server says of itself in INFO.
struct Report {
  static Result<Report> parse(std::string_view info);

  /// The same under every address of one running server.
  std::string run_id;
  std::chrono::microseconds time{};
  bool in_cluster = false;
  bool primary = false;
  bool loading = false;
  /// A replica that has its primary's data, though perhaps not the latest.
  bool replica_with_data = false;
  unsigned online_replicas = 0;
  /// Its primary and its replicas.
  std::vector<Address> peers;
  /// How it could drop data by itself, with the setting to change.
  std::optional<std::string> hazard;
};

}  // namespace lanyard::node
