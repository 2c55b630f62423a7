#pragma once

#include <optional>
#include <span>

#include "lanyard/result.hpp"
#include "lanyard/revocation.hpp"

namespace lanyard::journal {

/// Why no journal may be asked to revoke these, or to verify this.
std::optional<Error> objectionTo(std::span<const Principal> principals);
std::optional<Error> objectionTo(const Token& token);

}  // namespace lanyard::journal
