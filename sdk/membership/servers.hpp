#pragma once

#include <string>
#include <vector>

#include "lanyard/options.hpp"

namespace lanyard::membership {

/// The servers as the C client's list of numeric `address:port`, empty if no name resolves. Blocks.
///
/// The C client is never given a name: when a lookup of its own fails, it stops sending pings on a
/// healthy connection and loses the session without a word.
std::string resolveServers(const std::vector<Address>& servers,
                           const decltype(Options::resolver)& resolver);

}  // namespace lanyard::membership
