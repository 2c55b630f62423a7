#include "journal/store_journal.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "base/text.hpp"
#include "journal/entries.hpp"
#include "journal/verdict.hpp"
#include "lua/chunk_key.hpp"
#include "lua/cutoffs.hpp"
#include "lua/heartbeat.hpp"
#include "lua/now.hpp"
#include "lua/revoke.hpp"
#include "lua/verify.hpp"
#include "node/refusal.hpp"

namespace lanyard::journal {
namespace {

using pool::Access;
using resp::Frame;
using resp::Type;

constexpr std::string_view hash_tag = "journal";
constexpr std::string_view entries_per_page = "256";
constexpr std::string_view cutoffs_per_page = "4096";

Error unreadable() {
  return node::unexpectedReply("a call on the journal");
}

Result<Stamp> decodeStamp(Frame reply) {
  const auto micros = reply.is(Type::integer) ? reply.integer()
                                              : parseNumber<std::int64_t>(reply.text()).value_or(0);
  if (micros <= 0) return unreadable();
  return Stamp(micros);
}

Result<Verification> decodeVerification(Frame reply) {
  const auto fields = reply.elements();
  if (fields.size() != 2 || !fields[1].is(Type::integer)) return unreadable();
  const auto stamp = decodeStamp(fields[0]);
  const auto verdict = static_cast<std::uint64_t>(fields[1].integer());
  if (!stamp.ok() || verdict > static_cast<std::uint64_t>(Verdict::logged_out)) return unreadable();
  return Verification{static_cast<Verdict>(verdict), *stamp};
}

Result<Heartbeat> decodeHeartbeat(Frame reply) {
  const auto fields = reply.elements();
  if (fields.size() != 2) return unreadable();
  const auto stamp = decodeStamp(fields[0]);
  auto tail = Position::parse(fields[1].text());
  if (!stamp.ok() || !tail) return unreadable();
  return Heartbeat{*stamp, *std::move(tail)};
}

std::optional<LogEntry> decodeEntry(Frame entry) {
  const auto id_and_fields = entry.elements();
  if (id_and_fields.size() != 2) return std::nullopt;
  const auto fields = id_and_fields[1].elements();
  if (fields.size() != 6) return std::nullopt;
  const auto id = EntryId::parse(id_and_fields[0].text());
  auto previous = Position::parse(fields[1].text());
  if (!id || !previous) return std::nullopt;
  return LogEntry{
      *std::move(previous), {*id, std::string(fields[3].text())}, std::string(fields[5].text())};
}

Result<std::vector<LogEntry>> decodePage(Frame reply) {
  std::vector<LogEntry> page;
  if (reply.is(Type::null)) return page;
  const auto streams = reply.elements();
  const auto name_and_entries = streams.size() == 1 ? streams[0].elements() : std::vector<Frame>();
  if (name_and_entries.size() != 2 || !name_and_entries[1].is(Type::array)) return unreadable();
  for (const Frame frame : name_and_entries[1].elements()) {
    auto entry = decodeEntry(frame);
    if (!entry) return unreadable();
    page.push_back(*std::move(entry));
  }
  return page;
}

Result<std::vector<Cutoff>> decodeCutoffs(Frame reply) {
  // Scores are doubles, which hold every whole number up to this.
  constexpr double last_exact = 0x1p53;
  const auto words = reply.elements();
  if (!reply.is(Type::array) || words.size() % 2 != 0) return unreadable();
  std::vector<Cutoff> page;
  page.reserve(words.size() / 2);
  for (std::size_t at = 0; at < words.size(); at += 2) {
    const double micros = parseNumber<double>(words[at + 1].text()).value_or(0);
    if (!(micros > 0 && micros <= last_exact)) return unreadable();
    page.push_back({std::string(words[at].text()), Stamp(static_cast<std::int64_t>(micros))});
  }
  return page;
}

Result<std::string> decodeText(Frame reply) {
  if (!reply.is(Type::bulk)) return unreadable();
  return std::string(reply.text());
}

}  // namespace

StoreJournal::StoreJournal(pool::Pool& pool, const std::string& key_prefix)
    : pool_(pool),
      prefix_(key_prefix + "revocation:{" + std::string(hash_tag) + "}:"),
      slot_(topology::slotOf(hash_tag)) {}

pool::Request StoreJournal::scriptCall(Access access, const resp::Script& script,
                                       std::initializer_list<std::string_view> keys) const {
  pool::Request request(access, slot_, &script);
  for (const std::string_view key : keys) request.addJoined({prefix_, key});
  request.endKeys();
  return request;
}

pool::Request StoreJournal::pruningCall(Access access, const resp::Script& script) const {
  pool::Request request = scriptCall(access, script, {"clock", "log", "cutoffs"});
  request.addNumber(log_age.count());
  request.addNumber(std::chrono::microseconds(cutoff_retention).count());
  return request;
}

pool::Operation<Stamp> StoreJournal::stamping() const {
  return {scriptCall(Access::repeatable_write, lua::now, {"clock"}), decodeStamp};
}

pool::Operation<Stamp> StoreJournal::revoking(std::span<const Principal> principals,
                                              Effect effect) const {
  pool::Request request = pruningCall(Access::write_once, lua::revoke);
  request.receipt_prefix = prefix_ + "w:";
  request.addWord(randomId(link_length));
  for (const std::string& packed : packEntries(principals, effect)) request.addWord(packed);
  return {std::move(request), decodeStamp};
}

pool::Operation<Verification> StoreJournal::verifying(const Token& token) const {
  pool::Request request = scriptCall(Access::repeatable_write, lua::verify, {"clock", "cutoffs"});
  request.addNumber(token.issued_at.micros());
  request.addNumber(std::max(token.issued_at, token.checked_at).micros());
  for (const std::string& subject : subjectsOf(token)) request.addWord(subject);
  return {std::move(request), decodeVerification};
}

Result<Stamp> StoreJournal::now() {
  return pool_.run(stamping());
}

Result<Stamp> StoreJournal::revoke(std::span<const Principal> principals, Effect effect) {
  return pool_.run(revoking(principals, effect));
}

Result<Verification> StoreJournal::verify(const Token& token) {
  return pool_.run(verifying(token));
}

void StoreJournal::asyncNow(Callback<Stamp> done) {
  pool_.submit(stamping(), std::move(done));
}

void StoreJournal::asyncRevoke(std::span<const Principal> principals, Effect effect,
                               Callback<Stamp> done) {
  pool_.submit(revoking(principals, effect), std::move(done));
}

void StoreJournal::asyncVerify(const Token& token, Callback<Verification> done) {
  pool_.submit(verifying(token), std::move(done));
}

Result<Heartbeat> StoreJournal::heartbeat() {
  return pool_.run<Heartbeat>(
      {pruningCall(Access::repeatable_write, lua::heartbeat), decodeHeartbeat});
}

Result<std::vector<LogEntry>> StoreJournal::read(EntryId after, std::chrono::milliseconds wait) {
  pool::Request request(Access::read, slot_);
  request.addWord("XREAD");
  request.addWord("COUNT");
  request.addWord(entries_per_page);
  if (wait.count() > 0) {
    request.addWord("BLOCK");
    request.addNumber(wait.count());
    request.blocks_for = wait;
  }
  request.addWord("STREAMS");
  request.addJoined({prefix_, "log"});
  request.addWord(after.toString());
  return pool_.run<std::vector<LogEntry>>({std::move(request), decodePage});
}

Result<std::vector<Cutoff>> StoreJournal::cutoffs(Stamp after) {
  pool::Request request = scriptCall(Access::read, lua::cutoffs, {"cutoffs"});
  request.addNumber(after.micros());
  request.addWord(cutoffs_per_page);
  return pool_.run<std::vector<Cutoff>>({std::move(request), decodeCutoffs});
}

Result<std::string> StoreJournal::chunkKey(const std::string& proposed) {
  pool::Request request = scriptCall(Access::repeatable_write, lua::chunk_key, {"chunk_key"});
  request.addWord(proposed);
  return pool_.run<std::string>({std::move(request), decodeText});
}

void StoreJournal::close(std::chrono::milliseconds grace) {
  pool_.close(grace);
}

}  // namespace lanyard::journal
