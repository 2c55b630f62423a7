#include "revocation/feed.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/thread.hpp"
#include "journal/subject.hpp"

namespace lanyard::revocation {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

constexpr milliseconds longest_wait_for_entries = 1s;
constexpr milliseconds longest_between_proofs = 5s;
constexpr int proofs_per_staleness = 4;
constexpr milliseconds pause_after_failure = 100ms;
constexpr milliseconds maintenance_period = 100ms;

Options optionsForFeed(Options options) {
  options.timeout += longest_wait_for_entries;
  // The callers' pool tells of the same nodes.
  options.log = nullptr;
  options.on_node_event = nullptr;
  return options;
}

Stamp horizonAt(Stamp stamp) {
  return std::max(Stamp(stamp.time() - revocation_window), Stamp());
}

/// Running out of memory must leave the index to go stale, not end the process.
template <typename Work>
Result<void> withoutThrowing(Work work) {
  try {
    return work();
  } catch (const std::exception& thrown) {
    return Error(ErrorCode::overloaded, printable(thrown.what()));
  }
}

}  // namespace

Feed::Feed(const Options& options, const io::TlsContext& tls, const Journal& journal,
           index::Index& index, LogSink log)
    : log_(std::move(log)),
      max_staleness_(options.max_staleness),
      journal_(journal),
      index_(index),
      pool_(optionsForFeed(options), tls) {}

Feed::~Feed() {
  stop();
}

Result<void> Feed::start() {
  if (auto ready = pool_.waitUntilReady(); !ready.ok()) return ready;
  // A long load can outlast its own proof, and then needs a second, which is quick.
  for (int proofs = 0; must_rewind_ || (proofs < 2 && Clock::now() >= next_proof_); ++proofs) {
    if (auto proven = prove(); !proven.ok()) return proven;
  }
  follower_ = startThread("lanyard-feed", [this] { run(); });
  maintainer_ = startThread("lanyard-index", [this] {
    while (pause(maintenance_period)) {
      std::ignore = withoutThrowing([this] {
        index_.maintain();
        return Result<void>();
      });
    }
  });
  return {};
}

void Feed::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_requested_.notify_all();
  pool_.close({});
  std::call_once(joined_, [this] {
    if (follower_.joinable()) follower_.join();
    if (maintainer_.joinable()) maintainer_.join();
  });
  index_.markStale();
}

bool Feed::pause(milliseconds duration) {
  std::unique_lock lock(mutex_);
  return !stop_requested_.wait_for(lock, duration, [this] { return stopping_; });
}

void Feed::run() {
  for (bool failing = false;;) {
    const Result<void> stepped = withoutThrowing([this] { return step(); });
    if (stepped.ok()) {
      if (std::exchange(failing, false)) log(log_, LogLevel::info, "the feed has resumed");
      continue;
    }
    if (!pause(pause_after_failure)) return;
    if (!std::exchange(failing, true)) {
      log(log_, LogLevel::warning, "the feed cannot read the journal: " + stepped.error().message);
    }
    next_proof_ = {};
  }
}

Result<void> Feed::step() {
  const Instant now = Clock::now();
  if (must_rewind_ || now >= next_proof_) return prove();

  const auto until_proof = std::chrono::ceil<milliseconds>(next_proof_ - now);
  const auto page =
      pool_.run(journal_.read(cursor_.id(), std::min(until_proof, longest_wait_for_entries)));
  if (!page.ok()) return page.error();
  const auto in_step = absorb(*page, nullptr);
  if (!in_step.ok()) return in_step.error();
  return {};
}

Result<void> Feed::prove() {
  const Instant sent_at = Clock::now();
  const auto heartbeat = pool_.run(journal_.heartbeat());
  if (!heartbeat.ok()) return heartbeat.error();
  const Stamp horizon = horizonAt(heartbeat->stamp);

  if (!must_rewind_ && !cursor_.fits(heartbeat->tail, heartbeat->stamp)) noteMismatch();
  std::optional<index::Loader> loader;
  if (must_rewind_) {
    cursor_.rewind(horizon);
    loader.emplace(index_);
  }
  const auto in_step = catchUp(heartbeat->tail, loader ? &*loader : nullptr);
  // Even if the scan broke off: a revocation once seen is kept.
  if (loader) loader->finish();
  if (!in_step.ok()) return in_step.error();
  if (!*in_step) return {};

  must_rewind_ = false;
  index_.markComplete(sent_at + max_staleness_, horizon, cursor_.gapUntil());
  proven_at_ = sent_at;
  next_proof_ = sent_at + std::min(max_staleness_ / proofs_per_staleness, longest_between_proofs);
  return {};
}

Result<bool> Feed::catchUp(const Position& tail, index::Loader* loader) {
  while (!cursor_.reached(tail)) {
    const auto page = pool_.run(journal_.read(cursor_.id(), {}));
    if (!page.ok()) return page.error();
    if (page->empty()) cursor_.skipMissing(tail);
    if (auto in_step = absorb(*page, loader); !in_step.ok() || !*in_step) return in_step;
  }
  return true;
}

Result<bool> Feed::absorb(const std::vector<LogEntry>& page, index::Loader* loader) {
  for (const LogEntry& entry : page) {
    entries_.clear();
    for (std::string_view packed = entry.packed_subjects; !packed.empty();) {
      const auto subject = unpack(packed);
      if (!subject) {
        return Error(ErrorCode::protocol, "the journal's entry " + entry.position.id.toString() +
                                              " is damaged, or from a later version of Lanyard");
      }
      entries_.push_back(
          index_.entry(subject->scope, subject->effect, subject->id, entry.position.id.stamp));
    }
    if (loader != nullptr) {
      loader->add(entries_);
    } else {
      index_.add(entries_);
    }
    if (!cursor_.advance(entry.previous, entry.position)) {
      noteMismatch();
      return false;
    }
  }
  return true;
}

void Feed::noteMismatch() {
  must_rewind_ = true;
  ++rescans_;
  log(log_, LogLevel::warning,
      "the journal has lost entries, as in a failover or a restore: reading it again");
}

void Feed::describe(Stats& stats) const {
  stats.feed_rescans = rescans_;
  stats.feed_age = std::chrono::floor<milliseconds>(Clock::now() - proven_at_.load());
}

}  // namespace lanyard::revocation
