#pragma once

#include <iosfwd>
#include <vector>

#include "faults/campaign/history.hpp"

namespace lanyard::campaign {

/// Checks the clients' histories, prints what it finds, and says whether the campaign passed.
bool summarize(const std::vector<History>& histories, Time max_staleness, std::ostream& out);

}  // namespace lanyard::campaign
