#include <algorithm>
#include <iterator>
#include <random>

#include "bench/benchmarks.hpp"
#include "bench/report.hpp"
#include "fleet/site.hpp"
#include "lanyard/publisher.hpp"
#include "objects/object_store.hpp"

namespace lanyard::bench {
namespace {

constexpr std::size_t total = 1'000'000;
constexpr std::size_t batch = 500;

/// Revocations arrive in calls of 500, as if at 10,000 a second. At the default `publish_interval`
/// of 2 s the publisher then finds 20,000 in each of 50 rounds, and rewrites the chunk 50 times.
/// Only its rounds are timed. A backlog would be published in fewer, and so look better.
Sample publishAsTheyArrive(const fleet::Site& site, std::uint64_t seed, unsigned attempt) {
  constexpr std::size_t per_round = 20'000;
  Options options = site.both();
  options.key_namespace += std::to_string(attempt);
  options.chunks += std::to_string(attempt);
  Publisher publisher = *Publisher::connect(options);
  Options writing = options;
  writing.feed = false;
  const Client writer = *Client::connect(writing);

  Clock::duration busy{};
  for (std::size_t written = 0; written < total;) {
    *writer.revoke(fleet::usersFrom(seed, written, batch));
    written += batch;
    if (written % per_round != 0) continue;
    const auto before = Clock::now();
    *publisher.publish();
    busy += Clock::now() - before;
  }
  require(Client::connect(options)->stats().index_records == total, "records are missing");
  return {.per_second = total * 1e6 / micros(busy)};
}

/// The baseline merges each 500 records into the chunk and PUTs it, through the same S3 client. It
/// is spared the journal, the checksum, `head` and reading the chunk back. Its 2,000 steps would
/// take minutes, so it is timed at the middle of each twentieth of the growth, and that is summed.
Sample rewriteEveryBatch(const fleet::Site& site, std::uint64_t seed) {
  constexpr std::size_t samples = 20;
  constexpr std::size_t stride = total / samples;
  using Record = std::pair<std::uint64_t, std::uint64_t>;
  std::mt19937_64 random(seed);
  std::vector<Record> chunk;
  std::vector<Record> merged;
  chunk.reserve(total);
  merged.reserve(total);
  const auto growTo = [&](std::size_t size) {
    const auto old = static_cast<std::ptrdiff_t>(chunk.size());
    while (chunk.size() < size) chunk.emplace_back(random(), chunk.size());
    std::sort(chunk.begin() + old, chunk.end());
    merged.clear();
    std::merge(chunk.begin(), chunk.begin() + old, chunk.begin() + old, chunk.end(),
               std::back_inserter(merged));
    chunk.swap(merged);
  };

  const auto store = *objects::openObjectStore(site.chunksOnly());
  *store->remove("baseline");
  std::string version = store->put("baseline", "empty", {})->value();
  Clock::duration busy{};
  for (std::size_t size = stride / 2; size < total; size += stride) {
    growTo(size - batch);
    const auto before = Clock::now();
    growTo(size);
    const std::string_view bytes(reinterpret_cast<const char*>(chunk.data()),
                                 chunk.size() * sizeof(Record));
    version = store->put("baseline", bytes, version)->value();
    busy += Clock::now() - before;
  }
  return {.per_second = samples * batch * 1e6 / micros(busy)};
}

}  // namespace

void publishing(const Settings& settings) {
  const fleet::Site site;
  unsigned attempt = 0;
  const auto medians =
      interleave(settings, {[&] { return publishAsTheyArrive(site, settings.seed, ++attempt); },
                            [&] { return rewriteEveryBatch(site, settings.seed); }});
  print({"publishing from MariaDB to MinIO while a chunk grows to 1M, in 50 rounds",
         Unit::per_second, medians[0].per_second,
         "the chunk rewritten every 500 records, sampled at 20 sizes", medians[1].per_second,
         Target::atLeast(20)});
}

}  // namespace lanyard::bench
