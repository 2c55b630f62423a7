#include <algorithm>
#include <iostream>

#include "base/clock.hpp"
#include "base/random.hpp"
#include "lanyard/limits.hpp"
#include "stack/mariadb_server.hpp"
#include "support/catch.hpp"
#include "support/journals.hpp"
#include "support/outages.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using stack::MariaDbServer;

TEST_CASE("clients keep records in the store, and revocations in the database") {
  const MariaDbServer database;
  const Store store(StoreKind::mock);
  const Client revoker = connect(store.url() + (contains(store.url(), "?") ? "&" : "?") +
                                 "timeout=30s&journal=" + database.url());
  const Client gateway = connect(database.url() + "?timeout=30s");
  *revoker.set({"alice", "blog", "theme"}, "dark");
  CHECK(codeOf(gateway.get({"alice", "blog", "theme"})) == ErrorCode::invalid_option);

  const Stamp issued_at = *gateway.now();
  CHECK_FALSE(*gateway.isRevoked("alice", issued_at));
  Promise<Stamp> revoked;
  revoker.asyncRevoke(Principal::user("alice"), revoked.callback());
  CHECK(*revoked.get() > issued_at);
  CHECK(*revoker.isRevoked("alice", issued_at));
  CHECK(eventually([&] { return *gateway.isRevoked("alice", issued_at); }));
  CHECK(gateway.verify({.uid = "alice", .issued_at = issued_at})->verdict == Verdict::logged_out);
  CHECK_FALSE(*gateway.isRevoked("alice", *gateway.now()));
  CHECK(*connect(database.url() + "?timeout=30s").isRevoked("alice", issued_at));

  CHECK(database.query("SELECT subject FROM lanyard_cutoffs") == MariaDbServer::Rows{{"ulalice"}});
  CHECK(store.keys("*revocation*").empty());
}

TEST_CASE("a client goes stale without its database, recovers, and closes at any time") {
  MariaDbServer database;
  Client client = connect(database.url() + "?timeout=30s&max_staleness=1s");
  const Stamp issued_at = *client.now();
  database.kill();
  CHECK(eventually([&] { return codeOf(client.isRevoked("bob", issued_at)) == ErrorCode::stale; }));
  database.restart();
  CHECK(eventually([&] { return client.isRevoked("bob", issued_at).ok(); }));

  database.freeze();
  Promise<Stamp> pending;
  client.asyncRevoke(Principal::user("bob"), pending.callback());
  const Instant start = Clock::now();
  client.close();
  CHECK(Clock::now() - start < 10s);
  CHECK(codeOf(pending.get()) == ErrorCode::closed);
  Promise<Stamp> late;
  client.asyncNow(late.callback());
  CHECK(codeOf(late.get()) == ErrorCode::closed);
}

TEST_CASE("a million revocations are written and read back", "[.million]") {
  const MariaDbServer database;
  const MySqlJournal journal(journalOptions(database.url()));
  const auto timed = [](const char* what, const auto& work) {
    const Instant start = Clock::now();
    work();
    const std::chrono::duration<double> taken = Clock::now() - start;
    std::cout << what << ": " << taken.count() << " s\n";
    return taken;
  };
  const auto revokeRandom = [&](std::size_t count) {
    std::vector<Principal> users;
    while (users.size() < count) users.push_back(Principal::user(randomId(12)));
    *journal->revoke(users, Effect::log_out);
  };

  CHECK(timed("1,000,000 random uids, 10,000 to a call", [&] {
          for (int call = 0; call < 100; ++call) revokeRandom(10'000);
        }) < 60s);
  std::vector<journal::LogEntry> log;
  timed("reading their log", [&] { log = wholeLog(*journal); });
  CHECK(subjectsIn(log).size() == 1'000'000);
  std::size_t cutoffs = 0;
  timed("reading their cutoffs", [&] {
    for (auto page = *journal->cutoffs({}); !page.empty();
         page = *journal->cutoffs(page.back().stamp)) {
      cutoffs += page.size();
    }
  });
  CHECK(cutoffs == 1'000'000);
  timed("100,000 more in one call", [&] { revokeRandom(limits::batch_items); });
  timed("1,000 revokes of one uid, in turn", [&] {
    for (int call = 0; call < 1000; ++call) revokeRandom(1);
  });
  timed("100,000 async revokes of one uid", [&] {
    const auto users = numberedUsers("user-", 100'000);
    std::vector<Promise<Stamp>> calls(users.size());
    for (std::size_t call = 0; call < calls.size(); ++call) {
      journal->asyncRevoke({&users[call], 1}, Effect::log_out, calls[call].callback());
    }
    CHECK(std::ranges::all_of(calls, [](auto& call) { return call.get().ok(); }));
  });
}

}  // namespace
}  // namespace lanyard::test
