#include "mysql/batch.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/text.hpp"
#include "journal/entries.hpp"
#include "journal/subject.hpp"

namespace lanyard::mysql {
namespace {

using Kind = Call::Kind;
using std::to_string;
using std::chrono::microseconds;

constexpr std::size_t pruned_by_heartbeat = 1000;

/// Each call has a stamp of its own: that of the first, plus its index.
std::string stampOf(std::size_t index) {
  return "@first+" + to_string(index);
}

std::string positionOf(std::size_t index, std::size_t part, const std::string& link) {
  return "CONCAT(" + stampOf(index) + "," + literal("-" + to_string(part) + "/" + link) + ")";
}

std::optional<Stamp> parseStamp(std::string_view text) {
  const auto micros = parseNumber<std::int64_t>(text);
  return micros ? std::optional(Stamp(*micros)) : std::nullopt;
}

/// Reads rows of a name and a stamp.
template <typename Stamps>
bool collect(std::span<const Rows> results, Stamps& stamps) {
  for (const Rows& rows : results) {
    for (const Row& row : rows) {
      const auto stamp = row.size() == 2 ? parseStamp(row[1]) : std::nullopt;
      if (!stamp) return false;
      stamps.emplace(row[0], *stamp);
    }
  }
  return true;
}

}  // namespace

Batch::Batch(std::span<const std::shared_ptr<Call>> calls) {
  // These are answered from the state that the whole batch leaves, so their stamps come last.
  const auto reads = [](const auto& call) {
    return call->kind == Kind::verify || call->kind == Kind::heartbeat;
  };
  std::ranges::remove_copy_if(calls, std::back_inserter(calls_), reads);
  std::ranges::copy_if(calls, std::back_inserter(calls_), reads);
}

std::optional<Failure> Batch::commit(Session& session, const Patience& patience) {
  auto failure = session.prepare(patience);
  if (!failure) failure = findEarlierCopies(session, patience);
  if (!failure) failure = send(session, patience);
  if (failure) session.drop();
  return failure;
}

// A copy that commits after this look cannot be applied twice either: by_link is unique. One that
// is found may not be on disk yet, so its call still waits for this batch's commit.
std::optional<Failure> Batch::findEarlierCopies(Session& session, const Patience& patience) {
  std::vector<std::string_view> links;
  for (const auto& call : calls_) {
    if (call->maybe_applied) links.push_back(call->link);
  }
  const bool needs_time = !session.knowsServerTime() && has(Kind::revoke);
  if (links.empty() && !needs_time) return std::nullopt;

  Script script(session.packetBytes());
  script.addList(
      "SELECT link, stamp FROM lanyard_log FORCE INDEX (by_link)"
      " WHERE namespace = @ns AND part = 0 AND link IN (",
      links, literal, ")");
  script.add("SELECT '', " + server_time);
  for (std::string& packet : std::move(script).packets()) {
    const Reply reply = session.execute(std::move(packet), patience);
    if (reply.failure) return reply.failure;
    if (!collect(reply.results, applied_)) return unreadableReply();
  }
  const auto time = applied_.extract("");
  if (!time) return unreadableReply();
  session.noteServerTime(time.mapped());
  return std::nullopt;
}

std::optional<Failure> Batch::send(Session& session, const Patience& patience) {
  chooseRevokes();
  Script script(session.packetBytes());
  addClock(script, session);
  addEntries(script);
  addPruning(script, addCutoffs(script));
  const std::size_t expected_results = addLookups(script) + 1;
  script.add("SELECT @first, " + server_time +
             ", tail, forgotten, chunk_key FROM lanyard_clock WHERE namespace = @ns;"
             "COMMIT AND NO CHAIN NO RELEASE;SET SESSION wait_timeout = DEFAULT");

  std::vector<Rows> results;
  auto packets = std::move(script).packets();
  for (std::string& packet : packets) {
    std::vector<Call*> at_stake;
    if (&packet == &packets.back()) {
      // Its caller has been told that it was not applied.
      if (!revokes_.empty() && !calls_[revokes_.front()]->done) return silence();
      for (const std::size_t index : revokes_) {
        Call& call = *calls_[index];
        if (!std::exchange(call.maybe_applied, true)) at_stake.push_back(&call);
      }
    }
    Reply reply = session.execute(std::move(packet), patience);
    std::ranges::move(reply.results, std::back_inserter(results));
    if (!reply.failure) continue;
    if (!reply.failure->unanswered && results.size() < expected_results) {
      for (Call* const call : at_stake) call->maybe_applied = false;
    }
    return reply.failure;
  }
  return results.size() == expected_results ? absorb(session, results) : unreadableReply();
}

std::optional<Failure> Batch::absorb(Session& session, std::span<const Rows> results) {
  const Row* const clock = onlyRow(results.back(), 5);
  if (clock == nullptr || clock->front().empty()) {
    return Failure{
        .code = ErrorCode::unavailable, .message = "has lost its clock row", .transient = true};
  }
  const auto first = parseStamp((*clock)[0]);
  const auto time = parseStamp((*clock)[1]);
  const auto tail = journal::Position::parse((*clock)[2]);
  if (!first || !time || !tail || !collect(results.first(results.size() - 1), cutoffs_)) {
    return unreadableReply();
  }
  session.noteServerTime(*time);
  first_ = {.stamp = *first, .tail = *tail, .chunk_key = (*clock)[4]};
  forgotten_ = parseStamp((*clock)[3]);
  return std::nullopt;
}

bool Batch::has(Kind kind) const {
  return std::ranges::find(calls_, kind, &Call::kind) != calls_.end();
}

void Batch::chooseRevokes() {
  for (std::size_t index = 0; index < calls_.size(); ++index) {
    const Call& call = *calls_[index];
    if (call.kind == Kind::revoke && call.done && !applied_.contains(call.link)) {
      revokes_.push_back(index);
    }
  }
}

void Batch::addClock(Script& script, const Session& session) const {
  script.add("SET SESSION wait_timeout = " + to_string(longest_silence.count()) +
             ", @last = NULL, @tail = NULL;START TRANSACTION;"
             "SELECT stamp, tail INTO @last, @tail FROM lanyard_clock WHERE namespace = @ns"
             " FOR UPDATE;"
             // A statement's time is that of its start, so this is not the one that waits.
             "SET @first = GREATEST(@last + 1, " +
             server_time + ")");

  std::string changes = "stamp = " + stampOf(calls_.size() - 1);
  if (!revokes_.empty()) {
    // Plain SQL cannot raise an error on a condition, but NULL in this column is one.
    const Stamp expiry = session.serverTimeAt(calls_[revokes_.front()]->deadline);
    const Call& last = *calls_[revokes_.back()];
    changes += ", tail = IF(" + server_time + " < " + to_string(expiry.micros()) + ", " +
               positionOf(revokes_.back(), last.items.size() - 1, last.link) + ", NULL)";
  }
  const auto proposal = std::ranges::find(calls_, Kind::chunk_key, &Call::kind);
  if (proposal != calls_.end()) {
    changes += ", chunk_key = COALESCE(chunk_key, " + literal((*proposal)->items.front()) + ")";
  }
  script.add("UPDATE lanyard_clock SET " + changes + " WHERE namespace = @ns");
}

void Batch::addEntries(Script& script) const {
  std::vector<std::pair<std::size_t, std::size_t>> entries;
  for (const std::size_t index : revokes_) {
    for (std::size_t part = 0; part < calls_[index]->items.size(); ++part) {
      entries.emplace_back(index, part);
    }
  }
  std::string previous = "@tail";
  const auto row = [&](const auto& entry) {
    const auto [index, part] = entry;
    const Call& call = *calls_[index];
    const std::string after = std::exchange(previous, positionOf(index, part, call.link));
    return "(@ns," + stampOf(index) + "," + to_string(part) + "," + literal(call.link) + "," +
           after + "," + literal(call.items[part]) + ")";
  };
  script.addList(
      "INSERT INTO lanyard_log (namespace, stamp, part, link, after_position, subjects) VALUES ",
      entries, row, "");
}

std::size_t Batch::addCutoffs(Script& script) const {
  std::vector<std::pair<std::string, std::size_t>> cutoffs;
  for (const std::size_t index : revokes_) {
    for (std::string_view packed : calls_[index]->items) {
      while (const auto subject = journal::unpack(packed)) {
        cutoffs.emplace_back(subject->encode(), index);
      }
    }
  }
  // In the order of both indexes, so that each of their pages is visited once.
  std::ranges::sort(cutoffs);
  script.addList(
      "INSERT INTO lanyard_cutoffs (subject, namespace, stamp) VALUES ", cutoffs,
      [](const auto& cutoff) {
        return "(" + literal(cutoff.first) + ",@ns," + stampOf(cutoff.second) + ")";
      },
      " ON DUPLICATE KEY UPDATE stamp = GREATEST(stamp, VALUES(stamp))");
  return cutoffs.size();
}

// A revoke drops more than it adds, so that retention keeps up without heartbeats.
void Batch::addPruning(Script& script, std::size_t new_cutoffs) const {
  const bool heartbeat = has(Kind::heartbeat);
  if (!heartbeat && new_cutoffs == 0) return;
  const std::size_t most = std::max(2 * new_cutoffs + 1, heartbeat ? pruned_by_heartbeat : 0);
  const auto oldest = [](const std::string& until, std::size_t count) {
    return " WHERE namespace = @ns AND stamp <= " + until + " ORDER BY stamp LIMIT " +
           to_string(count);
  };
  const auto ago = [](microseconds age) { return "@first - " + to_string(age.count()); };
  script.add(
      "DELETE FROM lanyard_log" +
      oldest(ago(journal::log_age), std::min(most, 2 * calls_.size() + pruned_by_heartbeat)) +
      ";SET @old = (SELECT MAX(stamp) FROM (SELECT stamp FROM lanyard_cutoffs" +
      oldest(ago(cutoff_retention), most) + ") AS oldest);DELETE FROM lanyard_cutoffs" +
      oldest("@old", most) +
      ";UPDATE lanyard_clock SET forgotten = GREATEST(COALESCE(forgotten, @old), @old)"
      " WHERE namespace = @ns AND @old IS NOT NULL");
}

std::size_t Batch::addLookups(Script& script) const {
  std::vector<std::string_view> subjects;
  for (const auto& call : calls_) {
    if (call->kind != Kind::verify) continue;
    subjects.insert(subjects.end(), call->items.begin(), call->items.end());
  }
  std::ranges::sort(subjects);
  subjects.erase(std::unique(subjects.begin(), subjects.end()), subjects.end());
  return script.addList(
      "SELECT subject, stamp FROM lanyard_cutoffs FORCE INDEX (PRIMARY)"
      " WHERE namespace = @ns AND subject IN (",
      subjects, literal, ")");
}

Verdict Batch::judge(const Call& call) const {
  // One of the forgotten cutoffs may have been this token's.
  if (forgotten_ && *forgotten_ >= call.checked_at) return Verdict::logged_out;
  const auto reaches = [this](const std::string& subject, Stamp time) {
    const auto cutoff = cutoffs_.find(subject);
    return cutoff != cutoffs_.end() && cutoff->second >= time;
  };
  Verdict verdict = Verdict::valid;
  for (std::size_t logout = 0; logout + 1 < call.items.size(); logout += 2) {
    if (reaches(call.items[logout], call.issued_at)) return Verdict::logged_out;
    if (reaches(call.items[logout + 1], call.checked_at)) verdict = Verdict::needs_refresh;
  }
  return verdict;
}

Answer Batch::answer(std::size_t index) const {
  const Call& call = *calls_[index];
  Answer answer = first_;
  const auto earlier = applied_.find(call.link);
  answer.stamp = earlier != applied_.end()
                     ? earlier->second
                     : Stamp(first_.stamp.micros() + static_cast<std::int64_t>(index));
  if (call.kind == Kind::verify) answer.verdict = judge(call);
  return answer;
}

}  // namespace lanyard::mysql
