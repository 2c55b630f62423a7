#pragma once

#include <chrono>
#include <cstddef>

#include "pool/call.hpp"

/// A write that is still queued takes the writes made just after it along as riders. They share
/// its script call, receipt and fate, which is most of what a write costs the servers.
namespace lanyard::pool {

bool canRide(const Call& carrier, const Call& rider, std::chrono::milliseconds timeout);

/// A carrier's reply is "1" if that is everyone's. Otherwise it has a character for each call, the
/// carrier first, where 'E' stands for the error whose text follows. Gives each call its own.
void shareOutReply(Call& carrier);

}  // namespace lanyard::pool
