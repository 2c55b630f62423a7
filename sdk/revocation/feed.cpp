#include "revocation/feed.hpp"

#include <algorithm>
#include <utility>

#include "base/failures.hpp"
#include "base/random.hpp"
#include "base/thread.hpp"
#include "chunks/key.hpp"

namespace lanyard::revocation {
namespace {

using namespace std::chrono_literals;

constexpr auto pause_after_failure = 100ms;
constexpr int retries_before_journal = 2;
constexpr auto standby_period = 100ms;
constexpr auto maintenance_period = 100ms;

bool prefersJournal(const Options& options, bool has_journal) {
  if (!has_journal || options.chunks.empty()) return has_journal;
  return options.follow == Follow::automatic ? options.journal.empty()
                                             : options.follow == Follow::journal;
}

/// Loading from the journal would hide it, until a whole fleet did so at once.
bool isMisconfiguration(const Error& error) {
  return error.code == ErrorCode::invalid_option || error.code == ErrorCode::authentication ||
         error.code == ErrorCode::tls;
}

Error both(const Error& of_journal, const Error& of_chunks) {
  return {of_journal.code,
          of_journal.message + "; and the chunks are no help: " + of_chunks.message};
}

}  // namespace

Feed::Feed(Options options, JournalAccess journal, std::unique_ptr<objects::ObjectStore> store,
           LogSink log)
    : options_(std::move(options)),
      journal_(std::move(journal)),
      store_(std::move(store)),
      log_(std::move(log)),
      prefers_journal_(prefersJournal(options_, journal_.get != nullptr)) {}

Feed::~Feed() {
  stop();
}

Result<void> Feed::start(std::optional<index::Index>& index) {
  std::optional<chunks::Reader> reader;
  Result<void> head_read;
  if (store_) {
    head_read = reader.emplace(*store_, options_.max_staleness).readHead();
    unmatched_ = reader->head();
  }
  const auto key = chooseKey(head_read);
  if (!key.ok()) return key.error();

  index_ = &index.emplace(*key);
  proofs_.emplace(*index_);
  if (journal_.get) follower_.emplace(*index_, *proofs_, options_.max_staleness, log_);
  if (store_) poller_.emplace(options_, *store_, *std::move(reader), *index_, *key, *proofs_);
  if (auto filled = fill(head_read); !filled.ok()) return filled;

  threads_.reserve(3);
  if (follower_) threads_.push_back(startThread("lanyard-feed", [this] { follow(); }));
  if (poller_) threads_.push_back(startThread("lanyard-poll", [this] { poll(); }));
  threads_.push_back(startThread("lanyard-index", [this] {
    while (stop_.pause(maintenance_period)) {
      std::ignore = withoutThrowing([this] {
        index_->maintain();
        return Result<void>();
      });
    }
  }));
  return {};
}

Result<journal::Journal*> Feed::journalAtStart() const {
  return journal_.outage ? *journal_.outage : journal_.get();
}

Result<index::DigestKey> Feed::chooseKey(const Result<void>& head_read) {
  if (!store_) return index::DigestKey::random();
  if (unmatched_) {
    const index::DigestKey key = unmatched_->key;
    if (!journal_.get || journal_.outage) return key;
    const auto matched = matchKeyWithJournal();
    if (!matched.ok() && !isOutage(matched.error())) return matched.error();
    return key;
  }
  if (!journal_.get || isMisconfiguration(head_read.error())) return head_read.error();
  // The key that a publisher will use, so that its chunks suit this index.
  const auto journal = journalAtStart();
  auto key = journal.ok() ? chunks::agreeOnKey(**journal, journal_.origin(), *store_, {})
                          : journal.error();
  return key.ok() ? key : both(key.error(), head_read.error());
}

Result<void> Feed::matchKeyWithJournal() {
  const auto journal = journal_.get();
  if (!journal.ok()) return journal.error();
  const auto key = chunks::agreeOnKey(**journal, journal_.origin(), *store_, unmatched_);
  if (!key.ok()) return key.error();
  unmatched_.reset();
  return {};
}

Result<void> Feed::fill(const Result<void>& head_read) {
  Result<void> loaded = poller_ && head_read.ok() ? poller_->load() : head_read;
  // A fleet that starts at once can itself make the bucket refuse, and must not then all turn to
  // the database.
  const bool spare_journal = follower_ && !prefers_journal_;
  for (int left = retries_before_journal;
       spare_journal && left > 0 && !loaded.ok() && isOutage(loaded.error()); --left) {
    std::this_thread::sleep_for(Clock::duration(options_.timeout) / 200 *
                                static_cast<int>(randomNumber() % 100));
    loaded = poller_->poll();
  }
  if (!follower_ || (loaded.ok() && !prefers_journal_)) return loaded;
  if (!loaded.ok()) {
    if (isMisconfiguration(loaded.error())) return loaded;
    log(log_, LogLevel::warning, "loading from the journal, because " + loaded.error().message);
  }

  const auto journal = journalAtStart();
  Result<void> followed = !journal.ok() ? journal.error()
                          : unmatched_  ? matchKeyWithJournal()
                                        : Result<void>();
  if (followed.ok()) followed = follower_->catchUp(**journal);
  if (followed.ok() || !poller_ || !isOutage(followed.error())) return followed;

  follower_->noteAbsence();
  loaded = poller_->poll();
  if (!loaded.ok()) return both(followed.error(), loaded.error());
  log(log_, LogLevel::warning, "starting from the chunks alone: " + followed.error().message);
  return {};
}

void Feed::stop() {
  stop_.raise();
  if (store_) store_->close();
  std::call_once(joined_, [this] {
    for (std::thread& thread : threads_) thread.join();
  });
  if (index_ != nullptr) index_->markStale();
}

bool Feed::journalIsWanted() const {
  return prefers_journal_ ||
         proofs_->chunksFreshUntil() < Clock::now() + options_.max_staleness / 4;
}

bool Feed::chunksAreWanted() const {
  if (!prefers_journal_ || journal_failing_) return true;
  const Instant overdue = Clock::now() - 2 * follower_->proofInterval();
  return proofs_->journalFreshUntil() < overdue + options_.max_staleness;
}

void Feed::follow() {
  FailureLog failures(log_, "the feed cannot read the journal", "the feed has resumed");
  for (bool going = true; going;) {
    if (!unmatched_ && !journalIsWanted()) {
      follower_->noteAbsence();
      going = stop_.pause(standby_period);
      continue;
    }
    const auto followed = withoutThrowing([this] { return followOnce(); });
    failures.note(followed);
    journal_failing_ = !followed.ok();
    if (!followed.ok()) follower_->noteAbsence();
    going = followed.ok() || stop_.pause(pause_after_failure);
  }
}

Result<void> Feed::followOnce() {
  if (unmatched_) {
    auto matched = matchKeyWithJournal();
    if (matched.ok() || matched.error().code != ErrorCode::conflict) return matched;
    unmatched_.reset();
    proofs_->disownChunks();
    log(log_, LogLevel::error, matched.error().message);
  }
  const auto journal = journal_.get();
  return journal.ok() ? follower_->step(**journal) : journal.error();
}

void Feed::poll() {
  FailureLog failures(log_, "the feed cannot use the chunks", "the feed can use the chunks again");
  Clock::duration pause = chunksAreWanted() ? poller_->nextPause() : standby_period;
  while (stop_.pause(pause)) {
    pause = standby_period;
    if (!chunksAreWanted()) continue;
    const auto polled = withoutThrowing([&] {
      pause = poller_->nextPause();
      return poller_->poll();
    });
    failures.note(polled);
  }
}

void Feed::describe(Stats& stats) const {
  stats.feed_rescans = follower_ ? follower_->rescans() : 0;
  const Instant fresh_until =
      std::max({proofs_->journalFreshUntil(), proofs_->chunksFreshUntil(), Instant()});
  stats.feed_age = std::chrono::floor<std::chrono::milliseconds>(Clock::now() - fresh_until) +
                   options_.max_staleness;
}

}  // namespace lanyard::revocation
