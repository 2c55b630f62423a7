#include "bench/blocking_calls.hpp"

#include <string>

#include "bench/benchmarks.hpp"
#include "bench/report.hpp"
#include "stack/replica_set.hpp"

namespace lanyard::bench {
namespace {

// The server frees each write's receipt within this time, and that work is Lanyard's too.
constexpr std::chrono::seconds receipt_life{8};

struct Comparison {
  Sample lanyard;
  Sample peer;
};

template <typename PeerStore>
Comparison compare(const Settings& settings, Load load, const std::string& url,
                   const Address& primary) {
  const Client client = *Client::connect(url);
  const auto sessions = storeSessions(settings.seed, client, primary);
  const Contender lanyard = blockingCalls<LanyardStore>(settings, sessions, load, client);
  const Contender peer = blockingCalls<PeerStore>(settings, sessions, load, primary);
  const auto medians = load.percent_sets == 0 ? interleave(settings, {lanyard, peer})
                                              : surround(settings, lanyard, peer, receipt_life);
  return {medians[0], medians[1]};
}

}  // namespace

void manyThreads(const Settings& settings) {
  const stack::StoreServer server(storeSettings());
  const auto [lanyard, hiredis] = compare<HiredisStore>(
      settings, {.threads = 64, .percent_sets = 10}, server.url(), server.address());
  const std::string work = "64 blocking threads, 90% get, 10% set with a TTL";
  const std::string peer = "hiredis, a connection per thread";
  print({work, Unit::per_second, lanyard.per_second, peer, hiredis.per_second, Target::atLeast(2)});
  print({work + ": p99", Unit::micros, lanyard.p99_micros, peer, hiredis.p99_micros,
         Target::atLeast(1)});
}

void threeCopies(const Settings& settings) {
  stack::ReplicaSet servers(2, storeSettings());
  const auto measure = [&](const std::string& work, unsigned percent_sets, double target) {
    const auto [lanyard, hiredis] =
        compare<ConfirmingHiredisStore>(settings, {.threads = 64, .percent_sets = percent_sets},
                                        servers.url(), servers.primary().address());
    print({"three copies, 64 blocking threads, " + work, Unit::per_second, lanyard.per_second,
           "hiredis, `WAIT` after each write", hiredis.per_second, Target::atLeast(target)});
  };
  measure("90% get, 10% set", 10, 2);
  measure("sets alone", 100, 1.2);
}

void getAlone(const Settings& settings) {
  const stack::StoreServer server(storeSettings());
  const auto [lanyard, hiredis] =
      compare<HiredisStore>(settings, {}, server.url(), server.address());
  print({"1 blocking thread, get", Unit::micros, 1e6 / lanyard.per_second, "hiredis",
         1e6 / hiredis.per_second, Target::atLeast(0.9)});
}

}  // namespace lanyard::bench
