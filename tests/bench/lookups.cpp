#include <array>
#include <future>
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "bench/benchmarks.hpp"
#include "bench/index_peers.hpp"
#include "bench/report.hpp"
#include "bench/uids.hpp"
#include "lanyard/client.hpp"
#include "stack/wait.hpp"

namespace lanyard::bench {
namespace {

constexpr double record_bytes = 16;
constexpr double most_bytes_at_rest = 19;
constexpr double most_growth_while_loading = 2.2;
constexpr std::size_t batch_size = 10'000;
/// Users from here on are never revoked.
constexpr std::size_t first_valid_user = 500'000'000;

/// Two million uids to look up, of which 1% are revoked: too many for the branch predictor or a
/// core's own cache to learn. They are timed, and their hits counted, a block at a time.
class Queries {
 public:
  static constexpr std::size_t block_size = 8192;

  Queries(std::uint64_t seed, std::size_t revoked_users) : blocks_(256) {
    std::mt19937_64 random(seed);
    for (Block& block : blocks_) {
      for (std::size_t query = 0; query < block_size; ++query) {
        const bool hit = random() % 100 == 0;
        block.hits += hit ? 1 : 0;
        block.uids += uidOf(
            seed, hit ? random() % revoked_users : first_valid_user + random() % first_valid_user);
      }
    }
  }

  template <typename Lookup>
  [[nodiscard]] Contender contender(const Settings& settings, std::size_t threads,
                                    Lookup is_revoked) const {
    std::vector<std::function<void()>> steps;
    for (std::size_t thread = 0; thread < threads; ++thread) {
      steps.emplace_back([this, is_revoked, next = thread * blocks_.size() / threads]() mutable {
        const Block& block = blocks_[next++ % blocks_.size()];
        // Not the constant, or the compiler would fit an inlined peer's hash to this one length.
        const std::size_t length = block.uids.size() / block_size;
        const char* const uids = block.uids.data();
        std::size_t hits = 0;
        for (std::size_t query = 0; query < block_size; ++query) {
          hits += is_revoked(std::string_view(uids + query * length, length)) ? 1U : 0U;
        }
        require(hits == block.hits, "a lookup gave a wrong answer");
      });
    }
    return [&settings, steps] { return repeatOnThreads(settings, steps); };
  }

 private:
  struct Block {
    std::string uids;
    std::size_t hits = 0;
  };

  std::vector<Block> blocks_;
};

/// Asks for about ten each millisecond, and more after a delay. Yields the rate that it reached.
std::future<double> tenThousandASecond(const std::shared_future<void>& stopped,
                                       const std::function<void(std::size_t)>& make) {
  return std::async(std::launch::async, [stopped, make] {
    constexpr std::chrono::microseconds spacing{100};
    const auto start = Clock::now();
    std::size_t made = 0;
    while (stopped.wait_for(10 * spacing) == std::future_status::timeout) {
      const auto due = static_cast<std::size_t>((Clock::now() - start) / spacing);
      make(due - std::exchange(made, due));
    }
    return static_cast<double>(made) * 1e6 / micros(Clock::now() - start);
  });
}

/// A client whose index is filled through its feed, and the peers with the same revocations.
class Lookups {
 public:
  Lookups(const Settings& settings, std::size_t millions)
      : settings_(settings),
        work_("`isRevoked`, " + std::to_string(millions) + "M revocations"),
        queries_(settings.seed, millions * 1'000'000) {
    while (revoked_ < millions * 1'000'000) revoke(batch_size);
    addToMap(revoked_);
    awaitFeed();
  }

  void compareWithMap(std::size_t threads, double target) const {
    printBesideMap(threads == 1 ? "1 thread" : std::to_string(threads) + " threads",
                   measureBeside(map_, threads), target);
  }

  /// Both streams flow in all rounds, so both contenders share the cores with the server. The map
  /// has a stream of its own because its readers can hold up a writer for long.
  void compareWithMapDuringArrivals(double target) {
    std::future<double> through_feed;
    std::future<double> into_map;
    Nanos nanos{};
    {
      std::promise<void> stop;  // Breaking it ends the streams, even if a lookup throws.
      const auto stopped = stop.get_future().share();
      through_feed = tenThousandASecond(stopped, [this](std::size_t count) { revoke(count); });
      into_map = tenThousandASecond(stopped, [this](std::size_t count) { addToMap(count); });
      nanos = measureBeside(map_, 2);
    }
    into_map.get();
    require(through_feed.get() > 9500, "fewer than 10,000 revocations a second arrived");
    awaitFeed();
    printBesideMap("2 threads, 10,000 more a second", nanos, target);
  }

  void compareWithChunks(double target) const {
    SortedChunks chunks;
    for (std::size_t user = 0; user < revoked_; ++user) {
      chunks.add(uidOf(settings_.seed, user), issued_at_);
    }
    chunks.sort();
    const auto nanos = measureBeside(chunks, 1);
    print({work_ + ", 1 thread", Unit::nanos, nanos[0], "binary search in each of 24 chunks",
           nanos[1], Target::atLeast(target)});
  }

  void measureMemory() const {
    const auto records = static_cast<double>(revoked_);
    const std::string work = "index of " + std::to_string(revoked_ / 1'000'000) + "M, per record";
    const auto at_rest = static_cast<double>(reader_.stats().index_bytes) / records;
    print({work + ": at rest", Unit::bytes, at_rest, "the record itself", record_bytes,
           Target::atMost(most_bytes_at_rest / record_bytes)});
    print({work + ": a new process's peak while loading", Unit::bytes,
           (peakOfNewProcess() - empty_peak_) / records, "at rest", at_rest,
           Target::atMost(most_growth_while_loading)});
  }

 private:
  using Nanos = std::array<double, 2>;  ///< For each lookup: Lanyard's, then the peer's.

  void revoke(std::size_t count) {
    std::vector<Principal> users;
    while (users.size() < count)
      users.push_back(Principal::user(uidOf(settings_.seed, revoked_++)));
    std::ignore = *revoker_.revoke(users);
  }

  void addToMap(std::size_t count) {
    for (; count > 0; --count) map_.add(uidOf(settings_.seed, mapped_++), issued_at_);
  }

  void awaitFeed() const {
    require(stack::waitUntil([this] { return reader_.stats().index_records == revoked_; },
                             std::chrono::minutes(5)),
            "the feed did not bring every revocation");
    std::this_thread::sleep_for(std::chrono::seconds(2));  // For the index to come to rest.
  }

  [[nodiscard]] double peakOfNewProcess() const {
    double bytes = 0;
    std::size_t records = 0;
    std::istringstream(runSibling({"bench_probe", "memory", server_.url()})) >> bytes >> records;
    require(records == revoked_, "a new client did not load every revocation");
    return bytes;
  }

  template <typename Peer>
  [[nodiscard]] Nanos measureBeside(const Peer& peer, std::size_t threads) const {
    const auto ours = [this](std::string_view uid) { return *reader_.isRevoked(uid, issued_at_); };
    const auto theirs = [&](std::string_view uid) { return peer.isRevoked(uid, issued_at_); };
    const auto medians = interleave(settings_, {queries_.contender(settings_, threads, ours),
                                                queries_.contender(settings_, threads, theirs)});
    const double scale = 1e9 * static_cast<double>(threads) / Queries::block_size;
    return {scale / medians[0].per_second, scale / medians[1].per_second};
  }

  void printBesideMap(const std::string& conditions, Nanos nanos, double target) const {
    print({work_ + ", " + conditions, Unit::nanos, nanos[0],
           "`unordered_flat_map`, XXH3, `shared_mutex`", nanos[1], Target::atLeast(target)});
  }

  LockedMap map_;
  const Settings& settings_;
  const std::string work_;
  const Queries queries_;
  const stack::StoreServer server_{storeSettings()};
  const Client reader_ = *Client::connect(server_.url());
  const Client revoker_ = *Client::connect(server_.url() + "?feed=false");
  const Stamp issued_at_ = *reader_.now();
  std::size_t revoked_ = 0;
  std::size_t mapped_ = 0;
  const double empty_peak_ = peakOfNewProcess();
};

}  // namespace

void indexOfOneMillion(const Settings& settings) {
  Lookups lookups(settings, 1);
  lookups.compareWithMap(1, 1.3);
  lookups.compareWithMap(2, 3);
  lookups.compareWithChunks(100);
  lookups.measureMemory();
  lookups.compareWithMapDuringArrivals(3);
}

void indexOfTenMillion(const Settings& settings) {
  const Lookups lookups(settings, 10);
  lookups.compareWithMap(1, 1);
  lookups.compareWithMap(2, 2);
  lookups.measureMemory();
}

}  // namespace lanyard::bench
