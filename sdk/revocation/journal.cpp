#include "revocation/journal.hpp"

#include <algorithm>

#include "base/bounds.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "lanyard/limits.hpp"
#include "lua/heartbeat.hpp"
#include "lua/now.hpp"
#include "lua/revoke.hpp"
#include "lua/verify.hpp"
#include "node/refusal.hpp"
#include "journal/subject.hpp"

namespace lanyard::revocation {
namespace {

using pool::Access;
using resp::Frame;
using resp::Type;
using std::chrono::microseconds;

constexpr std::string_view hash_tag = "journal";
// Longer than the window, so that trimming never overtakes a reader who is loading it.
constexpr microseconds log_age = revocation_window + std::chrono::hours(1);
// The shortest subject takes 5 bytes and 2 of the 8,000 values that Lua's unpack can return.
constexpr std::size_t entry_bytes = 16'384;
constexpr std::string_view entries_per_page = "256";
constexpr std::size_t link_length = 11;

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

std::string_view idName(Scope scope) {
  return scope == Scope::user ? "the uid" : scope == Scope::group ? "a group" : "the session id";
}

}  // namespace

Journal::Journal(const std::string& key_prefix)
    : prefix_(key_prefix + "revocation:{" + std::string(hash_tag) + "}:"),
      slot_(topology::slotOf(hash_tag)) {}

pool::Operation<Stamp> Journal::now() const {
  pool::Request request(Access::repeatable_write, slot_, &lua::now);
  request.addJoined({prefix_, "clock"});
  request.endKeys();
  return {std::move(request), decodeStamp};
}

pool::Request Journal::pruningRequest(Access access, const resp::Script& script) const {
  pool::Request request(access, slot_, &script);
  for (const std::string_view key : {"clock", "log", "cutoffs"}) request.addJoined({prefix_, key});
  request.endKeys();
  request.addNumber(log_age.count());
  request.addNumber(microseconds(cutoff_retention).count());
  return request;
}

pool::Operation<Stamp> Journal::revoke(std::span<const Principal> principals, Effect effect) const {
  Bounds bounds;
  bounds.atMost("the revocation", principals.size(), limits::batch_items, "principals");
  std::size_t size = 0;
  for (const Principal& principal : principals) {
    bounds.id(idName(principal.scope()), principal.id());
    size += principal.id().size();
  }
  if (const auto& error = bounds.atMost("the revocation", size, limits::call_bytes).error()) {
    return {*error, decodeStamp};
  }

  pool::Request request = pruningRequest(Access::write_once, lua::revoke);
  request.receipt_prefix = prefix_ + "w:";
  request.addWord(randomId(link_length));
  std::string packed;
  for (const Principal& principal : principals) {
    pack({principal.scope(), effect, principal.id()}, packed);
    if (packed.size() >= entry_bytes || &principal == &principals.back()) {
      request.addWord(packed);
      packed.clear();
    }
  }
  return {std::move(request), decodeStamp};
}

pool::Operation<Verification> Journal::verify(const Token& token) const {
  pool::Request request(Access::repeatable_write, slot_, &lua::verify);
  request.addJoined({prefix_, "clock"});
  request.addJoined({prefix_, "cutoffs"});
  request.endKeys();
  request.addNumber(token.issued_at.micros());
  request.addNumber(std::max(token.issued_at, token.checked_at).micros());

  Bounds bounds;
  bounds.atMost("the token", token.groups.size(), limits::batch_items, "groups");
  const auto add = [&](Scope scope, std::string_view id) {
    bounds.atMost(idName(scope), id.size(), limits::id_bytes)
        .atMost("the token", request.words.size(), limits::call_bytes);
    if (bounds.error() || id.empty()) return;
    request.addWord(Subject{scope, Effect::log_out, id}.encode());
    request.addWord(Subject{scope, Effect::refresh_claims, id}.encode());
  };
  bounds.id(idName(Scope::user), token.uid);
  add(Scope::user, token.uid);
  add(Scope::session, token.session);
  for (const std::string_view group : token.groups) add(Scope::group, group);
  if (const auto& error = bounds.error()) return {*error, decodeVerification};
  return {std::move(request), decodeVerification};
}

pool::Operation<Heartbeat> Journal::heartbeat() const {
  return {pruningRequest(Access::repeatable_write, lua::heartbeat), decodeHeartbeat};
}

pool::Operation<std::vector<LogEntry>> Journal::read(EntryId after,
                                                     std::chrono::milliseconds wait) const {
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
  return {std::move(request), decodePage};
}

}  // namespace lanyard::revocation
