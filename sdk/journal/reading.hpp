#pragma once

#include <chrono>
#include <functional>

#include "journal/cursor.hpp"
#include "journal/journal.hpp"
#include "journal/subject.hpp"

namespace lanyard::journal {

/// Receives each revocation read. The subject's id is borrowed until it returns.
using Take = std::function<void(const Subject& subject, Stamp stamp)>;

// These two move the cursor, and are false if the log no longer matches it.

/// Reads the log as far as `tail`, and no further.
Result<bool> readUpTo(Journal& journal, Cursor& cursor, const Position& tail, const Take& take);
/// Reads one page, for which it waits up to `wait`.
Result<bool> readNext(Journal& journal, Cursor& cursor, std::chrono::milliseconds wait,
                      const Take& take);

/// Reads the cutoffs later than `after` and up to `until`. One that moves meanwhile may be missed.
Result<void> readCutoffs(Journal& journal, Stamp after, Stamp until, const Take& take);

}  // namespace lanyard::journal
