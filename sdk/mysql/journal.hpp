#pragma once

#include <functional>
#include <memory>

#include "journal/journal.hpp"
#include "lanyard/options.hpp"

namespace lanyard::mysql {

/// Runs a task on the client's callback thread. Called on any thread.
using Defer = std::function<void(std::function<void()>)>;

/// The journal in the database that `options.journal` names. Connects, and creates or checks the
/// schema, within `options.timeout`.
Result<std::unique_ptr<journal::Journal>> openJournal(const Options& options, Defer defer);

}  // namespace lanyard::mysql
