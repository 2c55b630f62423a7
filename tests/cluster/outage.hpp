#pragma once

#include "cluster/deployment.hpp"
#include "support/load.hpp"

namespace lanyard::test {

/// Enough that each shard is all but sure to have some.
inline constexpr std::size_t load_threads = 16;

/// Kills or freezes the journal's primary under load, and then brings it back.
inline void checkPrimaryOutage(Elector elector) {
  const stack::Engine engine = GENERATE(from_range(engines()));
  const bool killed = GENERATE(true, false);
  CAPTURE(engine, killed);
  Deployment store(elector, engine);
  const Client client = connect(patient(store.url()));
  const Client watcher = connect(store.url());
  Load load(client, load_threads);
  *client.set(theme, "before");
  const Stamp issued = *client.now();
  REQUIRE(load.advances());

  stack::StoreServer& old_primary = store.primary();
  killed ? old_primary.kill() : old_primary.freeze();
  Promise<Stamp> revoked;
  client.asyncRevoke(Principal::user("alice"), revoked.callback());
  CHECK(*client.compareAndSet(theme, "before", "during"));
  const Stamp cutoff = *revoked.get();
  CHECK(issued < cutoff);
  CHECK(learnsOf(watcher, "alice", cutoff));
  store.settle();

  killed ? old_primary.restart() : old_primary.thaw();
  CHECK(eventually(
      [&] { return statsOf(watcher, old_primary.address()).state == NodeState::healthy; }));
  // Within the default timeout, which is less than Sentinel takes to demote the old primary.
  CHECK(*watcher.get(theme) == "during");
  CHECK(*watcher.compareAndSet(theme, "during", "after"));
  store.settle();
  CHECK(&store.primary() != &old_primary);
  CHECK(eventually([&] {
    const NodeStats node = statsOf(client, old_primary.address());
    return node.role == NodeRole::replica && node.state == NodeState::healthy;
  }));
  CHECK(load.advances());
  CHECK(load.stop() == "");
  CHECK(*client.get(theme) == "after");
  CHECK(client.stats().failed_calls == 0);
}

}  // namespace lanyard::test
