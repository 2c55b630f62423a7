#include "chunks/reader.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>
#include <thread>
#include <vector>

#include "base/failures.hpp"
#include "base/thread.hpp"
#include "chunks/fetch.hpp"
#include "chunks/key.hpp"
#include "chunks/window.hpp"

namespace lanyard::chunks {
namespace {

using index::Entry;
using std::chrono::microseconds;

constexpr std::size_t most_parallel_fetches = 8;
/// Keeps an age from overflowing the clock.
constexpr std::chrono::seconds oldest = std::chrono::years(1);

/// Calls `work`, which must not throw, with each number below `count`.
void inParallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t item = next++; item < count; item = next++) work(item);
  };
  std::vector<std::thread> threads;
  // With fewer threads it only takes longer.
  std::ignore = withoutThrowing([&] {
    threads.reserve(most_parallel_fetches);
    while (threads.size() + 1 < std::min(count, most_parallel_fetches)) {
      threads.push_back(startThread("lanyard-chunks", drain));
    }
    return Result<void>();
  });
  drain();
  for (std::thread& thread : threads) thread.join();
}

/// Added up, these tell one set of entries from another.
std::uint64_t summand(const Entry& entry) {
  return (entry.digest ^ std::rotl(entry.cutoff, 32)) * (entry.cutoff | 1U);
}

}  // namespace

Result<void> Reader::readHead() {
  const Instant sent_at = Clock::now();
  auto stored = fetchHead(store_, version_);
  if (!stored.ok()) return stored.error();
  if (stored->flaw) return *stored->flaw;
  version_ = stored->version;

  auto& head = stored->value;
  if (head && (!head_ || head->complete_until > head_->complete_until)) {
    head_ = std::move(head);
    version_of_head_ = version_;
    written_by_ = sent_at;
  }
  if (stored->age && version_ == version_of_head_) {
    written_by_ = std::min(written_by_, sent_at - std::clamp(*stored->age, {}, oldest));
  }
  return {};
}

Instant Reader::freshUntil() const {
  const Instant now = Clock::now();
  const Stamp wall = std::chrono::system_clock::now();
  const auto age = std::clamp<microseconds>(wall.time() - head_->complete_until.time(), {}, oldest);
  return std::min(written_by_, now - age) + max_staleness_;
}

Result<Coverage> Reader::load(index::Index& index, index::DigestKey key) {
  const Head& head = head_.value();
  if (fingerprintOf(head.key) != fingerprintOf(key)) return foreign(store_, Head::name);
  std::erase_if(held_, [&head](const auto& held) { return !head.chunks.contains(held.first); });
  std::vector<Stamp> wanted;
  for (const auto& [window, least] : head.chunks) {
    const Held& held = held_[window];
    if (held.edition != head.edition || !held.extent.covers(least)) wanted.push_back(window);
  }

  index::Intake intake(index);
  std::mutex intake_mutex;
  std::vector<Result<Held>> loaded(wanted.size(), Held());
  inParallel(wanted.size(), [&](std::size_t item) {
    loaded[item] = withoutThrowing([&] { return loadOne(wanted[item], intake, intake_mutex); });
  });
  intake.finish();

  std::optional<Error> failure;
  for (std::size_t item = 0; item < wanted.size(); ++item) {
    const Stamp window = wanted[item];
    if (loaded[item].ok()) held_[window] = *loaded[item];
    if (failure) continue;
    failure = loaded[item].ok()
                  ? shortfall(store_, window, held_[window].extent, head.chunks.at(window))
                  : loaded[item].error();
  }
  if (failure) return *failure;
  return Coverage{head.complete_after, head.position, freshUntil()};
}

Result<Reader::Held> Reader::loadOne(Stamp window, index::Intake& intake,
                                     std::mutex& intake_mutex) const {
  Held before = held_.at(window);
  before.edition = head_->edition;
  auto stored = fetchChunk(store_, window, head_->key, before.version);
  if (!stored.ok()) return stored.error();
  if (stored->flaw) return *stored->flaw;
  if (!stored->value) return before;

  const auto chunk = std::make_shared<const Chunk>(*std::move(stored->value));
  const auto entries = chunk->entries();
  Held now{chunk->extent(), stored->version, head_->edition};
  std::uint64_t sum_of_old = 0;
  for (const Entry& entry : entries) {
    now.newest = std::max(now.newest, entry.stamp());
    now.sum += summand(entry);
    sum_of_old += entry.stamp() <= before.newest ? summand(entry) : 0;
  }
  // Only a rebuild or a clock that went back puts new records among the old ones.
  const Stamp known_until = sum_of_old == before.sum ? before.newest : index::before_all_stamps;
  const std::lock_guard lock(intake_mutex);
  if (known_until < window) {
    intake.addSorted(entries, chunk);
    return now;
  }
  for (const Entry& entry : entries) {
    if (entry.stamp() > known_until) intake.add(entry);
  }
  return now;
}

}  // namespace lanyard::chunks
