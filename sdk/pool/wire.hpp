#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "pool/call.hpp"

namespace lanyard::pool {

/// How long a receipt outlives its write's expiry, against clocks that step back or differ between
/// a primary and its successor. once.lua has the same figure.
inline constexpr std::chrono::milliseconds receipt_margin{2000};

/// Appends the call's command. A write's id is `writer_id` and the call's own.
void appendCall(const Call& call, std::string_view writer_id, std::string& out);

}  // namespace lanyard::pool
