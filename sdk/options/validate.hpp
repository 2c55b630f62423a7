#pragma once

#include "lanyard/options.hpp"

namespace lanyard {

/// Whether the options lead to storage nodes.
bool hasStore(const Options& options);
/// Whether they lead to anything: storage nodes, a journal or chunks.
bool hasAddress(const Options& options);

/// Checks each option's range, and that the options make sense together. Does no I/O. Fails with
/// ErrorCode::invalid_option.
Result<void> validate(const Options& options);

}  // namespace lanyard
