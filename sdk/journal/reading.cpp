#include "journal/reading.hpp"

#include <algorithm>

namespace lanyard::journal {
namespace {

Error damaged(const std::string& what) {
  return {ErrorCode::protocol,
          "the journal's " + what + " is damaged, or from a later version of Lanyard"};
}

Result<bool> absorb(std::span<const LogEntry> entries, Cursor& cursor, const Take& take) {
  for (const LogEntry& entry : entries) {
    for (std::string_view packed = entry.packed_subjects; !packed.empty();) {
      const auto subject = unpack(packed);
      if (!subject) return damaged("entry " + entry.position.id.toString());
      take(*subject, entry.position.id.stamp);
    }
    if (!cursor.advance(entry.previous, entry.position)) return false;
  }
  return true;
}

}  // namespace

Result<bool> readUpTo(Journal& journal, Cursor& cursor, const Position& tail, const Take& take) {
  while (!cursor.reached(tail)) {
    auto page = journal.read(cursor.id(), {});
    if (!page.ok()) return page.error();
    std::erase_if(*page, [&tail](const LogEntry& entry) { return entry.position.id > tail.id; });
    if (page->empty()) cursor.skipMissing(tail);
    if (auto in_step = absorb(*page, cursor, take); !in_step.ok() || !*in_step) return in_step;
  }
  return true;
}

Result<bool> readNext(Journal& journal, Cursor& cursor, std::chrono::milliseconds wait,
                      const Take& take) {
  const auto page = journal.read(cursor.id(), wait);
  if (!page.ok()) return page.error();
  return absorb(*page, cursor, take);
}

Result<void> readCutoffs(Journal& journal, Stamp after, Stamp until, const Take& take) {
  while (after < until) {
    const auto page = journal.cutoffs(after);
    if (!page.ok()) return page.error();
    if (page->empty()) break;
    for (const Cutoff& cutoff : *page) {
      const auto subject = Subject::decode(cutoff.subject);
      if (!subject || cutoff.stamp <= after) {
        return damaged("cutoff at " + std::to_string(cutoff.stamp.micros()));
      }
      if (cutoff.stamp <= until) take(*subject, cutoff.stamp);
    }
    after = page->back().stamp;
  }
  return {};
}

}  // namespace lanyard::journal
