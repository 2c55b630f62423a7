#include <algorithm>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "bench/benchmarks.hpp"
#include "bench/blocking_calls.hpp"
#include "bench/report.hpp"
#include "bench/uids.hpp"
#include "stack/process.hpp"

namespace lanyard::bench {
namespace {

/// Long enough that each revocation finds the feed idle.
constexpr std::chrono::milliseconds pause{2};

/// The delay from `revoke` returning here to `isRevoked` saying true in another process.
Sample revokeAndWatch(const Settings& settings, const Client& client, const std::string& url,
                      std::size_t& next_user) {
  const auto count = static_cast<std::size_t>(settings.roundTime() / pause);
  stack::Process watcher({siblingPath("bench_probe"), "watch", url, std::to_string(settings.seed),
                          std::to_string(next_user), std::to_string(count)});
  watcher.waitUntilReady([&watcher] { return !watcher.output().empty(); });

  std::vector<Clock::time_point> returned(count);
  for (Clock::time_point& time : returned) {
    std::this_thread::sleep_for(pause);
    *client.revoke(Principal::user(uidOf(settings.seed, next_user++)));
    time = Clock::now();
  }
  if (watcher.wait() != 0) watcher.fail("did not see every revocation");

  std::istringstream output(watcher.output());
  std::string ready;
  output >> ready;
  std::vector<double> delays;
  for (const Clock::time_point time : returned) {
    std::int64_t seen = 0;
    require(static_cast<bool>(output >> seen), "the watcher printed too few times");
    // The other process may hear of it first.
    delays.push_back(
        std::max(0.0, micros(std::chrono::nanoseconds(seen) - time.time_since_epoch())));
  }
  return {.p99_micros = percentile(delays, 0.99)};
}

}  // namespace

void propagation(const Settings& settings) {
  const stack::StoreServer server(storeSettings());
  const Client client = *Client::connect(server.url());
  const auto sessions = storeSessions(settings.seed, client, server.address());
  std::size_t next_user = 0;
  const auto medians = interleave(
      settings, {[&] { return revokeAndWatch(settings, client, server.url(), next_user); },
                 blockingCalls<LanyardStore>(settings, sessions, {}, client)});
  print({"from `revoke` returning to another process saying revoked: p99", Unit::micros,
         medians[0].p99_micros, "one `get` round trip", 1e6 / medians[1].per_second,
         Target::atMost(20)});
}

}  // namespace lanyard::bench
