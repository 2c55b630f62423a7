#include "lanyard/client.hpp"

#include <exception>
#include <utility>

#include "base/key_space.hpp"
#include "base/text.hpp"
#include "base/thread.hpp"
#include "client/parts.hpp"
#include "membership/zookeeper.hpp"
#include "options/validate.hpp"

namespace lanyard {
namespace {

constexpr std::chrono::seconds closing_grace{1};

}  // namespace

Client::Parts::Parts(const Options& options, const io::TlsContext& tls)
    : index(index::DigestKey::random()),
      records(keyPrefix(options)),
      journal(keyPrefix(options)),
      pool(options, tls) {
  if (options.feed) feed.emplace(options, tls, journal, index, pool.logSink());
}

Client::Parts::~Parts() {
  close();
}

Result<void> Client::Parts::open(Options options) {
  membership = options.membership;
  if (!options.zookeeper.empty()) {
    options.log = pool.logSink();
    auto zookeeper = zooKeeperMembership(options);
    if (!zookeeper.ok()) return zookeeper.error();
    membership = *std::move(zookeeper);
  }
  if (membership) {
    watch = membership->watch([this](const Result<std::vector<Address>>& members) {
      pool.setMembers(members);
      if (feed) feed->pool().setMembers(members);
    });
  }
  auto ready = pool.waitUntilReady();
  return ready.ok() && feed ? feed->start() : ready;
}

void Client::Parts::close() {
  pool.close(closing_grace);
  if (feed) feed->stop();
  const std::lock_guard lock(watch_mutex);
  watch.reset();
}

Result<Client> Client::connect(std::string_view url) {
  const auto options = Options::fromUrl(url);
  if (!options.ok()) return options.error();
  return connect(*options);
}

Result<Client> Client::connect(const Options& options) {
  if (const auto valid = validate(options); !valid.ok()) return valid.error();
  const auto tls = io::makeTlsContext(options);
  if (!tls.ok()) return tls.error();

  try {
    auto parts = std::make_unique<Parts>(options, *tls);
    if (const auto opened = parts->open(options); !opened.ok()) return opened.error();
    return Client(std::move(parts));
  } catch (const std::runtime_error& thrown) {
    // Out of threads or descriptors.
    return Error(ErrorCode::overloaded, "cannot start a client: " + printable(thrown.what()));
  }
}

Client::Client(std::unique_ptr<Parts> parts) noexcept : parts_(std::move(parts)) {}

Client::Client(Client&& other) noexcept = default;

Client& Client::operator=(Client&& other) noexcept {
  const Client previous(std::exchange(parts_, std::move(other.parts_)));
  return *this;
}

Client::~Client() {
  if (!parts_) return;
  // A callback may hold the last reference to its client, and a thread cannot wait for itself.
  if (parts_->pool.onCallbackThread()) {
    startThread("lanyard-close", [parts = parts_.release()] { delete parts; }).detach();
  } else {
    // Before `parts_` is cleared: the last callbacks may still use this client.
    parts_->close();
  }
}

void Client::close() {
  parts_->close();
}

Stats Client::stats() const {
  Stats stats = parts_->pool.stats();
  stats.index_records = parts_->index.records();
  stats.index_bytes = parts_->index.bytes();
  if (parts_->feed) parts_->feed->describe(stats);
  return stats;
}

}  // namespace lanyard
