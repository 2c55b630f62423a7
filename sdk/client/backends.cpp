#include "client/backends.hpp"

#include <set>

#include "base/failures.hpp"
#include "base/key_space.hpp"
#include "chunks/key.hpp"
#include "io/deferral.hpp"
#include "membership/zookeeper.hpp"
#include "options/journal_url.hpp"
#include "options/validate.hpp"
#include "revocation/follower.hpp"

namespace lanyard {
namespace {

Options optionsForFeed(Options options) {
  options.timeout += revocation::Follower::longest_wait_for_entries;
  // The callers' pool tells of the same nodes.
  options.log = nullptr;
  options.on_node_event = nullptr;
  return options;
}

}  // namespace

Backends::Backends(Options options, const io::TlsContext& tls) : options_(std::move(options)) {
  if (!hasStore(options_)) {
    callback_thread_.emplace(options_.log);
    return;
  }
  pool_.emplace(options_, tls);
  if (!options_.journal.empty()) return;
  store_journal_.emplace(*pool_, keyPrefix(options_));
  if (options_.feed) {
    feed_journal_.emplace(feed_pool_.emplace(optionsForFeed(options_), tls), keyPrefix(options_));
  }
}

Backends::~Backends() {
  close({});
}

Result<void> Backends::openStore() {
  if (!pool_) return {};
  membership_ = options_.membership;
  if (!options_.zookeeper.empty()) {
    Options logging_later = options_;
    logging_later.log = logSink();
    auto zookeeper = zooKeeperMembership(logging_later);
    if (!zookeeper.ok()) return zookeeper.error();
    membership_ = *std::move(zookeeper);
  }
  if (membership_) {
    watch_ = membership_->watch([this](const Result<std::vector<Address>>& members) {
      pool_->setMembers(members);
      if (feed_pool_) feed_pool_->setMembers(members);
    });
  }
  auto ready = pool_->waitUntilReady();
  return ready.ok() && feed_pool_ ? feed_pool_->waitUntilReady() : ready;
}

Result<void> Backends::openJournal() {
  if (options_.journal.empty()) return {};
  Options logging_later = options_;
  logging_later.log = logSink();
  const auto opened = mysql_.emplace(logging_later, std::bind_front(&Backends::defer, this)).get();
  if (opened.ok()) return {};
  if (isOutage(opened.error())) mysql_->keepTrying();
  return opened.error();
}

void Backends::close(std::chrono::milliseconds grace) {
  // First, because its last completions need the callback thread.
  const Instant deadline = Clock::now() + grace;
  if (mysql_) mysql_->close(grace);
  if (pool_) pool_->close(std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()));
  if (callback_thread_) callback_thread_->loop().stop();
  if (feed_pool_) feed_pool_->close({});
  const std::lock_guard lock(watch_mutex_);
  watch_.reset();
}

Result<journal::Journal*> Backends::journal() {
  if (store_journal_) return &*store_journal_;
  if (mysql_) return mysql_->get();
  return Error(ErrorCode::invalid_option,
               "this call needs a journal, and the client has only chunks; give it a store's URL "
               "or the option journal");
}

Result<journal::Journal*> Backends::journalForFeed() {
  return feed_journal_ ? &*feed_journal_ : journal();
}

Error Backends::noStore() {
  return {ErrorCode::invalid_option,
          "this call needs a store, and the client has none; give it nodes or zookeeper"};
}

std::uint64_t Backends::journalOrigin() {
  std::string address = options_.key_namespace;
  if (mysql_) {
    const auto url = *parseJournalUrl(options_.journal);
    return chunks::originOf(address + " " + url.address.toString() + "/" + url.database);
  }
  std::set<Address> nodes;
  for (const NodeStats& node : stats().nodes) nodes.insert(node.address);
  for (const Address& node : nodes) address += " " + node.toString();
  return chunks::originOf(address + "/" + std::to_string(options_.database));
}

void Backends::defer(std::function<void()> task) {
  if (pool_) return pool_->defer(std::move(task));
  io::deferOrRun(callback_thread_->loop(), std::move(task));
}

LogSink Backends::logSink() {
  if (pool_) return pool_->logSink();
  return [this](LogLevel level, std::string_view line) {
    if (!options_.log) return;
    callback_thread_->loop().defer(
        [this, level, text = std::string(line)] { log(options_.log, level, text); });
  };
}

bool Backends::onCallbackThread() {
  return pool_ ? pool_->onCallbackThread() : callback_thread_->loop().onCallbackThread();
}

Stats Backends::stats() {
  return pool_ ? pool_->stats() : Stats();
}

}  // namespace lanyard
