#pragma once

#include "lanyard/options.hpp"

namespace lanyard::pool {

/// Connects to one node with the options' password and TLS settings, and has it answer PING.
/// Blocks for at most about `stall_timeout`.
Result<void> ping(const Options& options, const Address& address);

}  // namespace lanyard::pool
