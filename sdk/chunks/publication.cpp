#include "chunks/publication.hpp"

#include <algorithm>
#include <set>

#include "base/bounds.hpp"
#include "base/clock.hpp"
#include "base/log.hpp"
#include "base/random.hpp"
#include "chunks/key.hpp"
#include "chunks/window.hpp"
#include "journal/entries.hpp"

namespace lanyard::chunks {
namespace {

using index::Entry;

/// How long a chunk outlives its place in head, for readers who hold an older one.
constexpr std::chrono::minutes deletion_delay{30};
constexpr std::chrono::seconds longest_prompt_round{5};

std::map<Stamp, std::vector<Entry>> byWindow(index::Sorter& records) {
  std::map<Stamp, std::vector<Entry>> windows;
  records.drain([&windows](std::span<const Entry> run) {
    for (const Entry& entry : run) {
      auto& entries = windows[windowOf(entry.stamp())];
      if (entries.empty() || entries.back() != entry) entries.push_back(entry);
    }
  });
  return windows;
}

/// Whether the cursor has come to `tail` without missing an entry.
bool arrivedWhole(const journal::Cursor& cursor, const journal::Position& tail) {
  return cursor.position() == tail && cursor.gapUntil() == Stamp();
}

}  // namespace

Publication::Publication(journal::Journal& journal, std::uint64_t origin,
                         objects::ObjectStore& store, LogSink log)
    : journal_(journal), origin_(origin), store_(store), log_(std::move(log)) {}

Result<void> Publication::readHead() {
  auto stored = fetchHead(store_, head_.version);
  if (!stored.ok()) return stored.error();
  if (!stored->unchanged()) head_ = *std::move(stored);
  return {};
}

Result<void> Publication::prepare() {
  if (auto created = store_.createPlace(); !created.ok()) return created;
  if (auto read = readHead(); !read.ok()) return read;
  const auto key = agreeOnKey(journal_, origin_, store_, head_.value, key_);
  if (!key.ok()) return key.error();
  if (!key_ || fingerprintOf(*key_) != fingerprintOf(*key)) {
    writer_.emplace(store_, *key, stats_.lost_races);
  }
  key_ = *key;
  if (head_.value) {
    stats_.complete_until = std::max(stats_.complete_until, head_.value->complete_until);
  }
  return {};
}

Result<Stamp> Publication::round(bool audit) {
  for (int races = 0; races < most_lost_races; ++races) {
    if (auto prepared = prepare(); !prepared.ok()) return prepared.error();
    const auto draft = writeChunksPromptly(audit);
    if (!draft.ok()) return draft.error();
    const auto written = writeHead(draft->head);
    if (!written.ok()) return written.error();
    audit = audit || draft->rebuilt;
    if (!*written) continue;

    ++stats_.rounds;
    stats_.records += draft->records;
    stats_.rebuilds += draft->rebuilt ? 1 : 0;
    stats_.complete_until = head_.value->complete_until;
    writer_->keepOnly(draft->head.chunks);
    deleteExpired(*draft);
    return stats_.complete_until;
  }
  return keptChanging(store_, Head::name);
}

Result<bool> Publication::headHasChanged() {
  const std::string known = head_.version;
  if (auto read = readHead(); !read.ok()) return read.error();
  return head_.version != known;
}

/// A reader whose clock is behind the journal's dates a head by when it was written. So after a
/// long rebuild or a freeze, the draft is brought up to date before it becomes head.
Result<Publication::Draft> Publication::writeChunksPromptly(bool audit) {
  const Instant started = Clock::now();
  auto draft = writeChunks(head_, audit);
  if (!draft.ok() || Clock::now() - started < longest_prompt_round) return draft;
  auto later = writeChunks({.value = draft->head}, false);
  if (!later.ok()) return later;
  later->records += draft->records;
  later->rebuilt |= draft->rebuilt;
  later->expired = std::move(draft->expired);
  return later;
}

Result<Publication::Draft> Publication::writeChunks(const Stored<Head>& base, bool audit) {
  const auto heartbeat = journal_.heartbeat();
  if (!heartbeat.ok()) return heartbeat.error();
  Draft draft{.head = base.value.value_or(Head{.key = *key_})};
  Head& head = draft.head;
  head.origin = origin_;
  head.complete_after = journal::horizonAt(heartbeat->stamp);
  // Forward even if the journal's clock has gone back, or readers would ignore this head.
  head.complete_until = std::max(heartbeat->stamp, Stamp(stats_.complete_until.micros() + 1));
  head.position = heartbeat->tail;
  std::erase_if(head.chunks,
                [&head](const auto& chunk) { return !isLive(chunk.first, head.complete_after); });

  const auto obstacle = extend(base, draft, audit);
  if (!obstacle.ok()) return obstacle.error();
  if (!*obstacle) return draft;

  log(log_, head_.version.empty() ? LogLevel::info : LogLevel::warning,
      "building the chunks from the journal's cutoffs: " + **obstacle);
  const auto rebuilt = rebuild(draft, heartbeat->stamp);
  if (!rebuilt.ok()) return rebuilt.error();
  if (!*rebuilt) {
    return Error(ErrorCode::unavailable, "the journal lost entries while the chunks were rebuilt");
  }
  return draft;
}

Result<Publication::Obstacle> Publication::extend(const Stored<Head>& base, Draft& draft,
                                                  bool audit) {
  if (base.flaw) return Obstacle(base.flaw->message);
  const Head& before = *base.value;
  const Head& next = draft.head;
  if (next.complete_after < before.complete_after) return Obstacle("the journal's clock went back");
  if (before.complete_until <= next.complete_after) return Obstacle("head is behind the window");
  if (audit) {
    if (auto obstacle = takeStock(draft); !obstacle.ok() || *obstacle) return obstacle;
  }

  journal::Cursor cursor;
  cursor.resume(before.position, Stamp());
  index::Sorter records;
  const auto read = journal::readUpTo(journal_, cursor, next.position, into(records, draft));
  if (!read.ok()) return read.error();
  if (!arrivedWhole(cursor, next.position)) {
    return Obstacle("the journal's log does not go on from where head ends");
  }
  return merge(records, draft);
}

Result<bool> Publication::rebuild(Draft& draft, Stamp until) {
  draft.rebuilt = true;
  draft.head.edition = randomNumber();
  if (auto stock = takeStock(draft); !stock.ok()) return stock.error();

  index::Sorter records;
  const journal::Take take = into(records, draft);
  const auto scanned = journal::readCutoffs(journal_, draft.head.complete_after, until, take);
  if (!scanned.ok()) return scanned.error();

  // A subject that was revoked again during the scan has left its old cutoff, but is in the log.
  const auto heartbeat = journal_.heartbeat();
  if (!heartbeat.ok()) return heartbeat.error();
  journal::Cursor cursor;
  cursor.resume(std::exchange(draft.head.position, heartbeat->tail), Stamp());
  const auto read = journal::readUpTo(journal_, cursor, heartbeat->tail, take);
  if (!read.ok()) return read.error();
  if (!arrivedWhole(cursor, heartbeat->tail)) return false;

  const auto obstacle = merge(records, draft);
  if (!obstacle.ok()) return obstacle.error();
  return true;
}

Result<Publication::Obstacle> Publication::takeStock(Draft& draft) {
  const auto names = store_.list();
  if (!names.ok()) return names.error();
  // By the head that is in place, which is the one that readers have.
  const Stamp dropped = head_.value ? head_.value->complete_after : Stamp();
  const Stamp long_dropped(std::min(dropped, draft.head.complete_after).time() - deletion_delay);

  const auto listed = std::exchange(draft.head.chunks, {});
  std::set<Stamp> windows;
  for (const auto& chunk : listed) windows.insert(chunk.first);
  draft.expired.clear();
  for (const std::string& name : *names) {
    const auto window = windowNamed(name);
    if (window && isLive(*window, draft.head.complete_after)) windows.insert(*window);
    if (window && !isLive(*window, long_dropped)) draft.expired.push_back(name);
  }

  Obstacle obstacle;
  for (const Stamp window : windows) {
    const auto found = writer_->examine(window);
    if (!found.ok()) return found.error();
    if (!found->flaw) draft.head.chunks[window] = found->extent;
    if (const auto least = listed.find(window); least != listed.end()) {
      const auto flaw =
          found->flaw ? found->flaw : shortfall(store_, window, found->extent, least->second);
      if (flaw) obstacle = flaw->message;
    }
  }
  writer_->keepOnly(draft.head.chunks);
  return obstacle;
}

journal::Take Publication::into(index::Sorter& records, const Draft& draft) const {
  return [&records, digester = index::Digester(*key_), horizon = draft.head.complete_after](
             const journal::Subject& subject, Stamp stamp) {
    if (stamp <= horizon) return;
    records.add(Entry::of(digester(subject.id), subject.scope, subject.effect, stamp));
  };
}

Result<Publication::Obstacle> Publication::merge(index::Sorter& records, Draft& draft) {
  draft.records = records.size();
  auto& listed = draft.head.chunks;
  for (const auto& [window, entries] : byWindow(records)) {
    const bool continued = !draft.rebuilt && listed.contains(window);
    const auto grown =
        writer_->grow(window, entries, continued ? std::optional(listed[window]) : std::nullopt);
    if (!grown.ok()) return grown.error();
    if (grown->flaw) return Obstacle(grown->flaw->message);
    listed[window] = grown->extent;
  }
  return Obstacle();
}

Result<bool> Publication::writeHead(const Head& head) {
  const std::string bytes = head.encode();
  Bounds bounds;
  bounds.atMost(store_.locate(Head::name), bytes.size(), Head::most_bytes);
  if (const auto& error = bounds.error()) return *error;

  const auto version = store_.put(Head::name, bytes, head_.version);
  if (!version.ok()) return version.error();
  if (*version) {
    head_ = {.value = head, .version = **version};
    return true;
  }
  ++stats_.lost_races;
  if (auto read = readHead(); !read.ok()) return read.error();
  // Within one edition, a later horizon comes from a later heartbeat.
  const auto& winner = head_.value;
  return winner && winner->edition == head.edition &&
         winner->complete_after >= head.complete_after &&
         winner->complete_until >= head.complete_until;
}

void Publication::deleteExpired(const Draft& draft) {
  for (const std::string& name : draft.expired) {
    if (const auto removed = store_.remove(name); !removed.ok()) {
      log(log_, LogLevel::warning, "cannot delete an expired chunk: " + removed.error().message);
      return;
    }
  }
}

}  // namespace lanyard::chunks
