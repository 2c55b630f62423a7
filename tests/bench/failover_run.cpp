#include "bench/failover_run.hpp"

#include <algorithm>
#include <atomic>
#include <ctime>
#include <deque>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <thread>

#include "bench/measure.hpp"
#include "bench/uids.hpp"
#include "lanyard/client.hpp"
#include "topology/slot.hpp"

namespace lanyard::bench {
namespace {

using namespace std::chrono_literals;
using Instant = Clock::time_point;

constexpr auto warm_up = 300ms;
/// About as long as an outage, so that both percentiles rest on as many calls.
constexpr auto baseline = 1500ms;

double millis(Clock::duration time) {
  return micros(time) / 1000;
}

struct Timing {
  Instant start;
  Instant end;
  bool ok;
};

/// One kind of call, made at a steady pace on a thread of its own so that it waits for no other.
class Stream {
 public:
  /// `call` gets the number of the call, and throws if it fails.
  Stream(Clock::duration pause, std::function<void(std::size_t)> call)
      : call_(std::move(call)), thread_([this, pause](const std::stop_token& stop) {
          for (; !stop.stop_requested(); std::this_thread::sleep_for(pause)) step();
        }) {}

  [[nodiscard]] bool hasSucceededSince(Instant time) const { return last_success_.load() > time; }

  /// Ends the stream.
  const std::vector<Timing>& timings() {
    thread_ = {};
    return timings_;
  }

 private:
  void step() {
    Timing timing{Clock::now(), {}, true};
    try {
      call_(timings_.size());
      last_success_ = timing.start;
    } catch (const std::exception& error) {
      timing.ok = false;
      std::cerr << std::string("a call failed: ") + error.what() + '\n';
    }
    timing.end = Clock::now();
    timings_.push_back(timing);
  }

  std::function<void(std::size_t)> call_;
  std::vector<Timing> timings_;
  std::atomic<Instant> last_success_{};
  std::jthread thread_;
};

/// The load on one shard: reads of a settled value, and writes that each leave a key of their own.
struct ShardLoad {
  ShardLoad(const Client& client, const std::string& user)
      : uid(user),
        reads(2ms,
              [&client, user](std::size_t) {
                require(*client.get({user, "settled", "key"}) == user, "a read was wrong");
              }),
        writes(4ms, [&client, user](std::size_t number) {
          *client.set({user, "written", std::to_string(number)}, user);
        }) {}

  std::string uid;
  Stream reads;
  Stream writes;
};

/// A user on each shard, in the order of the slots, with a value that all copies hold.
std::vector<std::string> settleUsers(stack::Cluster& cluster, const Client& client,
                                     std::uint64_t seed) {
  const std::size_t shards = cluster.primaries().size();
  std::vector<std::string> uids;
  for (std::uint64_t number = 0; uids.size() < shards; ++number) {
    const std::string uid = uidOf(seed, number);
    if (topology::slotOf(uid) * shards / topology::slot_count != uids.size()) continue;
    *client.removeUser(uid);
    *client.set({uid, "settled", "key"}, uid);
    uids.push_back(uid);
  }
  cluster.settle();
  return uids;
}

/// From the server's log, as polling for it would add to the load. Such a line starts with
/// "123:S 02 Jan 2027 08:47:47.123".
Instant lastPromotion(const stack::StoreServer& server) {
  const std::string log = server.process().output();
  const std::size_t news = log.rfind("Failover election won");
  require(news != std::string::npos, "the new primary's log tells of no election");
  std::istringstream line(log.substr(log.rfind('\n', news)));
  std::string process;
  std::tm local{};
  local.tm_isdst = -1;
  char point = 0;
  int milliseconds = 0;
  line >> process >> std::ws >> std::get_time(&local, "%d %b %Y %H:%M:%S") >> point >> milliseconds;
  require(!line.fail(), "the time of the election cannot be read");
  using std::chrono::system_clock;
  const auto time = system_clock::from_time_t(std::mktime(&local)) + milliseconds * 1ms;
  return Clock::now() - (system_clock::now() - time);
}

/// In milliseconds, of the calls that were under way at any time between the two.
std::vector<double> latencies(const std::vector<Stream*>& streams, Instant from, Instant to) {
  std::vector<double> found;
  for (Stream* stream : streams) {
    for (const Timing& call : stream->timings()) {
      if (call.end > from && call.start < to) found.push_back(millis(call.end - call.start));
    }
  }
  require(!found.empty(), "no call was made");
  return found;
}

double p99Ratio(std::deque<ShardLoad>& loads, const ShardLoad& struck, Stream ShardLoad::* kind,
                Instant fault, Instant resumed) {
  std::vector<Stream*> others;
  for (ShardLoad& load : loads) {
    if (&load != &struck) others.push_back(&(load.*kind));
  }
  return percentile(latencies(others, fault, resumed), 0.99) /
         percentile(latencies(others, fault - baseline, fault), 0.99);
}

double countErrors(Stream& stream) {
  return static_cast<double>(std::ranges::count(stream.timings(), false, &Timing::ok));
}

double countLostWrites(const Client& client, ShardLoad& load) {
  const auto& writes = load.writes.timings();
  const Record kept = *client.getRecord({load.uid, "written"});
  double lost = 0;
  for (std::size_t number = 0; number < writes.size(); ++number) {
    if (writes[number].ok && !kept.contains(std::to_string(number))) ++lost;
  }
  return lost;
}

}  // namespace

Outage measureOutage(stack::Cluster& cluster, Death death, std::uint64_t seed) {
  const Client client = *Client::connect(cluster.url());
  const auto uids = settleUsers(cluster, client, seed);
  const std::size_t shard = seed % uids.size();
  const std::size_t slot = topology::slotOf(uids[shard]);
  stack::StoreServer& victim = cluster.node(cluster.primaryOf(slot));

  std::deque<ShardLoad> loads;
  for (const std::string& uid : uids) loads.emplace_back(client, uid);
  ShardLoad& struck = loads[shard];
  Stream logouts(20ms, [&](std::size_t number) {
    const std::string uid = uidOf(seed, number);
    const Stamp issued_at = *client.now();
    *client.revoke(Principal::user(uid));
    require(*client.isRevoked(uid, issued_at), "a revoked token was valid");
  });
  std::this_thread::sleep_for(warm_up + baseline);

  const Instant fault = Clock::now();
  death == Death::kill ? victim.kill() : victim.freeze();
  const Instant dead = Clock::now();
  require(stack::waitUntil([&] { return struck.writes.hasSucceededSince(dead); }),
          "writes did not resume");

  Outage outage{.errors = countErrors(logouts)};
  for (ShardLoad& load : loads) {
    outage.errors += countErrors(load.reads) + countErrors(load.writes);
    outage.lost_writes += countLostWrites(client, load);
  }
  const Instant promoted = lastPromotion(cluster.node(cluster.primaryOf(slot)));
  require(promoted > fault, "the election in the log is an earlier one");
  const auto& writes = struck.writes.timings();
  const auto first = std::ranges::find_if(
      writes, [&](const Timing& write) { return write.ok && write.end > promoted; });
  require(first != writes.end(), "no write ended after the election in the log");
  const Instant resumed = first->end;
  outage.promotion_ms = millis(promoted - fault);
  outage.resumption_ms = millis(resumed - promoted);
  outage.longest_read_ms = std::ranges::max(latencies({&struck.reads}, fault, resumed));
  outage.read_p99_ratio = p99Ratio(loads, struck, &ShardLoad::reads, fault, resumed);
  outage.write_p99_ratio = p99Ratio(loads, struck, &ShardLoad::writes, fault, resumed);

  death == Death::kill ? victim.restart() : victim.thaw();
  cluster.settle();
  return outage;
}

}  // namespace lanyard::bench
