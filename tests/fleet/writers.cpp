#include "fleet/writers.hpp"

#include <algorithm>
#include <random>
#include <thread>

namespace lanyard::fleet {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t writer_count = 8;
constexpr std::size_t largest_batch = 200;

/// What the gateway claims, less a margin for rounding. The journal runs on this machine's clock.
Stamp completeUntil(const Client& gateway) {
  const auto now = std::chrono::system_clock::now();
  return now - gateway.stats().feed_age.value() - 5ms;
}

Sampler::Tally sample(const Client& gateway, const Writers& writers, std::uint64_t seed,
                      const std::stop_token& stop) {
  Sampler::Tally tally;
  const auto ask = [&](const Batch& batch) {
    for (std::size_t user = batch.first; user < batch.first + batch.count; ++user) {
      const auto answer = gateway.isRevoked(bench::uidOf(seed, user), batch.stamp);
      ++(!answer.ok() ? tally.errors : *answer ? tally.revoked : tally.valid);
    }
  };
  std::mt19937_64 random(seed);
  std::vector<Batch> waiting;
  std::vector<Batch> covered;
  for (; !stop.stop_requested(); std::this_thread::sleep_for(20ms)) {
    std::ranges::copy(writers.batches(waiting.size() + covered.size()),
                      std::back_inserter(waiting));
    const Stamp until = completeUntil(gateway);
    std::erase_if(waiting, [&](const Batch& batch) {
      if (batch.stamp > until) return false;
      ask(covered.emplace_back(batch));
      return true;
    });
    if (!covered.empty()) ask(covered[random() % covered.size()]);
  }
  return tally;
}

}  // namespace

Writers::Writers(const Site& site, std::uint64_t seed, std::size_t total,
                 std::chrono::seconds duration)
    : seed_(seed), total_(total), duration_(duration) {
  for (std::size_t writer = 0; writer < writer_count; ++writer) {
    threads_.push_back(std::async(std::launch::async, [this, writer, client = site.writer()] {
      write(client, seed_ + writer);
    }));
  }
}

void Writers::write(const Client& client, std::uint64_t own_seed) {
  std::mt19937_64 random(own_seed);
  while (!stop_.stop_requested()) {
    const std::size_t wanted = 1 + random() % largest_batch;
    const std::size_t first = next_user_.fetch_add(wanted);
    if (first >= total_) return;
    const std::size_t count = std::min(wanted, total_ - first);
    std::this_thread::sleep_until(start_ + duration_ * static_cast<std::int64_t>(first) /
                                               static_cast<std::int64_t>(total_));
    const Stamp stamp = *client.revoke(usersFrom(seed_, first, count));
    const std::lock_guard lock(mutex_);
    batches_.push_back({first, count, stamp});
  }
}

bool Writers::finished() const {
  return std::ranges::all_of(threads_, [](const auto& thread) {
    return thread.wait_for(0s) == std::future_status::ready;
  });
}

void Writers::join() {
  for (auto& thread : threads_) thread.get();
}

std::vector<Batch> Writers::batches(std::size_t known) const {
  const std::lock_guard lock(mutex_);
  return {batches_.begin() + static_cast<std::ptrdiff_t>(known), batches_.end()};
}

Sampler::Sampler(const Client& gateway, const Writers& writers, std::uint64_t seed)
    : thread_(std::async(std::launch::async, sample, std::cref(gateway), std::cref(writers), seed,
                         stop_.get_token())) {}

Sampler::Tally Sampler::stop() {
  stop_.request_stop();
  return thread_.get();
}

}  // namespace lanyard::fleet
