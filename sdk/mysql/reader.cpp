#include "mysql/reader.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace lanyard::mysql {
namespace {

using journal::Cutoff;
using journal::LogEntry;
using std::to_string;
using std::chrono::milliseconds;

constexpr milliseconds poll_period{100};
constexpr std::size_t entries_per_page = 256;
constexpr std::size_t cutoffs_per_page = 10'000;

std::optional<LogEntry> decodeEntry(Row& row) {
  if (row.size() != 5) return std::nullopt;
  const auto id = journal::EntryId::parse(row[0] + "-" + row[1]);
  auto previous = journal::Position::parse(row[3]);
  if (!id || !previous) return std::nullopt;
  return LogEntry{*std::move(previous), {*id, std::move(row[2])}, std::move(row[4])};
}

}  // namespace

Result<std::vector<LogEntry>> Reader::read(journal::EntryId after, milliseconds wait) {
  const std::string stamp = to_string(after.stamp.micros());
  const std::string sql =
      "SELECT stamp, part, link, after_position, subjects FROM lanyard_log FORCE INDEX (PRIMARY)"
      " WHERE namespace = @ns AND (stamp > " +
      stamp + " OR (stamp = " + stamp + " AND part > " + to_string(after.sequence) +
      ")) ORDER BY stamp, part LIMIT " + to_string(entries_per_page);

  for (const Instant end = Clock::now() + wait;;) {
    auto rows = query(sql, Clock::now() + timeout_);
    if (!rows.ok()) return rows.error();
    std::vector<LogEntry> page;
    for (Row& row : *rows) {
      auto entry = decodeEntry(row);
      if (!entry) return errorOf(unreadableReply());
      page.push_back(*std::move(entry));
    }
    const Instant now = Clock::now();
    if (!page.empty() || now >= end) return page;
    if (!sleepUntil(std::min(now + poll_period, end))) return errorOf(closedJournal());
  }
}

Result<std::vector<Cutoff>> Reader::cutoffs(Stamp after) {
  const std::string later =
      " FROM lanyard_cutoffs FORCE INDEX (by_stamp) WHERE namespace = @ns AND stamp > " +
      to_string(after.micros());
  // One snapshot, or the cutoffs up to @end could all move on and leave the page empty.
  auto rows = query(
      "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;START TRANSACTION READ ONLY;"
      "SET @end = 9223372036854775807;SELECT stamp INTO @end" +
          later + " ORDER BY stamp LIMIT 1 OFFSET " + to_string(cutoffs_per_page - 1) +
          ";SELECT subject, stamp" + later +
          " AND stamp <= @end ORDER BY stamp;COMMIT AND NO CHAIN NO RELEASE",
      Clock::now() + timeout_);
  if (!rows.ok()) return rows.error();
  std::vector<Cutoff> page;
  page.reserve(rows->size());
  for (Row& row : *rows) {
    const auto micros = row.size() == 2 ? parseNumber<std::int64_t>(row[1]) : std::nullopt;
    if (!micros) return errorOf(unreadableReply());
    page.push_back({std::move(row[0]), Stamp(*micros)});
  }
  return page;
}

Result<Rows> Reader::query(const std::string& sql, Instant deadline) {
  for (unsigned failures = 1;; ++failures) {
    Reply reply = attempt(sql, deadline);
    if (!reply.failure) {
      if (reply.results.empty()) return errorOf(unreadableReply());
      return std::move(reply.results.back());
    }
    const Instant next_try = Clock::now() + backoff(failures);
    if (!reply.failure->transient || next_try >= deadline) return errorOf(*reply.failure);
    if (!sleepUntil(next_try)) return errorOf(closedJournal());
  }
}

Reply Reader::attempt(const std::string& sql, Instant deadline) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_until(lock, deadline, [this] { return !in_use_ || closed_; })) {
    return {{}, silence()};
  }
  if (closed_) return {{}, closedJournal()};
  in_use_ = true;
  lock.unlock();

  Reply reply;
  try {
    const auto patience = [deadline] { return deadline; };
    reply.failure = session_.prepare(patience);
    if (!reply.failure) reply = session_.execute(sql, patience);
  } catch (const std::exception& thrown) {
    session_.drop();
    reply.failure = outOfResources(thrown);
  }

  lock.lock();
  in_use_ = false;
  changed_.notify_all();
  return reply;
}

bool Reader::sleepUntil(Instant until) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_until(lock, until, [this] { return closed_; });
}

Error Reader::errorOf(const Failure& failure) const {
  return failure.toError(session_.server());
}

void Reader::close() {
  session_.interrupt();
  std::unique_lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
  changed_.wait(lock, [this] { return !in_use_; });
  session_.drop();
}

}  // namespace lanyard::mysql
