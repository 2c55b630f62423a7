#include "lanyard/publisher.hpp"

#include <mutex>
#include <thread>
#include <utility>

#include "base/failures.hpp"
#include "base/stop_signal.hpp"
#include "base/thread.hpp"
#include "chunks/publication.hpp"
#include "client/backends.hpp"
#include "client/disposal.hpp"
#include "membership/election.hpp"
#include "options/validate.hpp"

namespace lanyard {
namespace {

constexpr unsigned rounds_per_audit = 10;

/// A publisher has no index, and needs the store only if the journal is in it.
Options optionsForBackends(Options options) {
  options.feed = false;
  if (!options.journal.empty()) {
    options.nodes.clear();
    options.zookeeper.clear();
    options.membership.reset();
  }
  return options;
}

}  // namespace

struct Publisher::Parts {
  Parts(Options given, const io::TlsContext& tls)
      : options(std::move(given)), backends(optionsForBackends(options), tls) {
    options.log = backends.logSink();
  }
  ~Parts() { close(); }

  Result<void> open();
  Result<Stamp> publish(bool audit);
  void start();
  void run();
  bool leading();
  bool leaderIsIdle();
  void close();

  Options options;
  Backends backends;
  std::unique_ptr<objects::ObjectStore> store;

  std::mutex round_mutex;
  std::optional<chunks::Publication> publication;  // Guarded by round_mutex.

  Instant head_checked_at = Clock::now();  // Guarded by round_mutex.

  StopSignal stop;
  std::mutex mutex;  // Guards the members below.
  PublisherStats stats;
  std::unique_ptr<Election> election;
  std::thread thread;
};

Result<void> Publisher::Parts::open() {
  auto opened = objects::openObjectStore(options);
  if (!opened.ok()) return opened.error();
  store = *std::move(opened);
  if (auto ready = backends.openStore(); !ready.ok()) return ready;
  if (auto ready = backends.openJournal(); !ready.ok()) return ready;
  auto prepared =
      publication.emplace(**backends.journal(), backends.journalOrigin(), *store, options.log)
          .prepare();
  stats = publication->stats();
  return prepared;
}

Result<Stamp> Publisher::Parts::publish(bool audit) {
  const std::lock_guard round_lock(round_mutex);
  if (!stop.pause({})) return Error(ErrorCode::closed, "the publisher is closed");
  auto published = withoutThrowing([&] { return publication->round(audit); });
  const std::lock_guard lock(mutex);
  stats = publication->stats();
  if (!published.ok()) stats.last_failure = published.error();
  return published;
}

void Publisher::Parts::start() {
  const std::lock_guard lock(mutex);
  if (thread.joinable() || !stop.pause({})) return;
  // Not before now: a candidate that leads and does not publish would hold up the others.
  if (!options.election.empty()) {
    auto joined = zooKeeperElection(options);
    if (joined.ok()) {
      election = *std::move(joined);
    } else {
      log(options.log, LogLevel::error, "publishing with no election: " + joined.error().message);
    }
  }
  thread = startThread("lanyard-publish", [this] { run(); });
}

bool Publisher::Parts::leading() {
  const std::lock_guard lock(mutex);
  return election ? election->leading() : options.election.empty() || thread.joinable();
}

/// A leader may reach ZooKeeper and nothing else, and the election must not make the fleet stale.
bool Publisher::Parts::leaderIsIdle() {
  const std::lock_guard lock(round_mutex);
  const auto patience = std::max(options.max_staleness / 6, 2 * options.publish_interval);
  if (Clock::now() - head_checked_at < patience) return false;
  head_checked_at = Clock::now();
  const auto changed = withoutThrowing([this] { return publication->headHasChanged(); });
  return changed.ok() && !*changed;
}

void Publisher::Parts::run() {
  FailureLog failures(options.log, "cannot publish", "publishing has resumed");
  unsigned rounds_in_a_row = 0;
  for (Instant next = Clock::now(); stop.pause(next - Clock::now());) {
    next = Clock::now() + options.publish_interval;
    if (!leading() && !leaderIsIdle()) {
      rounds_in_a_row = 0;
      continue;
    }
    const auto published = publish(rounds_in_a_row % rounds_per_audit == 0);
    rounds_in_a_row = published.ok() ? rounds_in_a_row + 1 : 0;
    failures.note(published);
  }
}

void Publisher::Parts::close() {
  stop.raise();
  if (store) store->close();
  backends.close({});
  std::unique_lock lock(mutex);
  std::thread running = std::move(thread);
  const auto resigned = std::move(election);
  lock.unlock();
  if (running.joinable()) running.join();
}

Result<Publisher> Publisher::connect(std::string_view url) {
  const auto options = Options::fromUrl(url);
  return options.ok() ? connect(*options) : options.error();
}

Result<Publisher> Publisher::connect(const Options& options) {
  if (const auto valid = validate(options); !valid.ok()) return valid.error();
  if (options.chunks.empty()) {
    return Error(ErrorCode::invalid_option, "a publisher needs the option chunks");
  }
  if (!hasStore(options) && options.journal.empty()) {
    return Error(ErrorCode::invalid_option,
                 "a publisher needs a journal: give it a store's URL or the option journal");
  }
  return withoutThrowing([&]() -> Result<Publisher> {
    const auto tls = io::makeTlsContext(options);
    if (!tls.ok()) return tls.error();
    auto parts = std::make_unique<Parts>(options, *tls);
    if (const auto opened = parts->open(); !opened.ok()) return opened.error();
    return Publisher(std::move(parts));
  });
}

Publisher::Publisher(std::unique_ptr<Parts> parts) noexcept : parts_(std::move(parts)) {}
Publisher::Publisher(Publisher&& other) noexcept = default;

Publisher& Publisher::operator=(Publisher&& other) noexcept {
  const Publisher previous(std::exchange(parts_, std::move(other.parts_)));
  return *this;
}

Publisher::~Publisher() {
  dispose(parts_);
}

Result<Stamp> Publisher::publish() {
  return parts_->publish(true);
}

void Publisher::start() {
  parts_->start();
}

void Publisher::close() {
  parts_->close();
}

PublisherStats Publisher::stats() const {
  const bool leading = parts_->leading();
  const std::lock_guard lock(parts_->mutex);
  PublisherStats stats = parts_->stats;
  stats.leading = leading;
  return stats;
}

}  // namespace lanyard
