#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "lanyard/address.hpp"

namespace lanyard::membership {

/// The node that a child of the membership path stands for: by its data if that is Curator's
/// service-discovery JSON, or else by its name, `host:port`. Nothing if the entry is disabled.
Result<std::optional<Address>> readEntry(std::string_view name, std::string_view data, bool tls);

/// Curator's JSON for the entry at `path`, which is `.../<service name>/<instance id>`.
std::string writeEntry(std::string_view path, const Address& node, bool tls,
                       std::chrono::system_clock::time_point registered);

}  // namespace lanyard::membership
