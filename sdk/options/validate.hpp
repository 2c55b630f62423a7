#pragma once

#include "lanyard/options.hpp"

namespace lanyard {

/// Checks each option's range, and that the options make sense together. Does no I/O. Fails with
/// ErrorCode::invalid_option.
Result<void> validate(const Options& options);

}  // namespace lanyard
