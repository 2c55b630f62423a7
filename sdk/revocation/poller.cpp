#include "revocation/poller.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "options/duration.hpp"

namespace lanyard::revocation {
namespace {

constexpr int polls_per_staleness = 4;

}  // namespace

Poller::Poller(const Options& options, objects::ObjectStore& store, chunks::Reader reader,
               index::Index& index, index::DigestKey key, Proofs& proofs)
    : interval_(std::min(options.poll_interval, options.max_staleness / polls_per_staleness)),
      max_staleness_(options.max_staleness),
      store_(store),
      reader_(std::move(reader)),
      index_(index),
      key_(key),
      proofs_(proofs) {}

Result<void> Poller::poll() {
  if (auto read = reader_.readHead(); !read.ok()) return read;
  return loadOnce();
}

Result<void> Poller::load() {
  auto loaded = loadOnce();
  if (loaded.ok()) return loaded;
  // A rebuild may have overtaken the load, or a long load its head.
  const Stamp tried = reader_.head()->complete_until;
  const bool newer = reader_.readHead().ok() && reader_.head()->complete_until > tried;
  return newer ? loadOnce() : loaded;
}

Result<void> Poller::loadOnce() {
  const auto coverage = reader_.load(index_, key_);
  if (!coverage.ok()) return coverage.error();
  proofs_.fromChunks(*coverage);
  if (coverage->fresh_until > Clock::now()) return {};
  return Error(ErrorCode::stale, store_.locate(chunks::Head::name) + " is older than " +
                                     formatDuration(max_staleness_) +
                                     " (max_staleness); check that a publisher is running, and "
                                     "that this machine's clock agrees with the journal's");
}

Clock::duration Poller::nextPause() const {
  const auto percent = static_cast<int>(75 + randomNumber() % 51);
  return Clock::duration(interval_) / 100 * percent;
}

}  // namespace lanyard::revocation
