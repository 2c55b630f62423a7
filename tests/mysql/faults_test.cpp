#include <future>

#include "base/clock.hpp"
#include "stack/mariadb_server.hpp"
#include "support/catch.hpp"
#include "support/certificates.hpp"
#include "support/descriptors.hpp"
#include "support/journals.hpp"
#include "support/outages.hpp"
#include "support/relay.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using stack::MariaDbServer;

const std::vector alice{Principal::user("alice")};

/// The ids of the connections whose present statement starts so.
MariaDbServer::Rows running(const MariaDbServer& server, const std::string& start) {
  return server.query("SELECT id FROM information_schema.processlist WHERE info LIKE '" + start +
                      "%'");
}

/// Another client, stuck while it has the lock on the clock row.
class ClockHolder {
 public:
  explicit ClockHolder(const MariaDbServer& server)
      : server_(server),
        client_(server.clientCommand(),
                {.input = "BEGIN; SELECT 1 FROM lanyard_clock FOR UPDATE; DO SLEEP(300);"}) {
    REQUIRE(eventually([&] { return running(server_, "DO SLEEP").size() == 1; }));
  }

  void awaitWaiters(std::size_t count) const {
    REQUIRE(eventually([&] { return running(server_, "SELECT stamp, tail").size() == count; }));
  }
  void release() const { server_.query("KILL " + running(server_, "DO SLEEP").at(0).at(0)); }

 private:
  const MariaDbServer& server_;
  stack::Process client_;
};

Options hasty(Options options) {
  options.timeout = 700ms;
  return options;
}

/// Sees the call fail at the deadline of `hasty`, which is no whole second.
template <typename Call>
Error failsOnTime(Call call) {
  const Instant start = Clock::now();
  const auto result = call();
  const auto taken = Clock::now() - start;
  CHECK(taken >= 700ms);
  CHECK(taken < 990ms);
  return result.error();
}

/// Opens with a short timeout, however busy the machine is.
void openHasty(std::optional<MySqlJournal>& journal, const Options& options) {
  REQUIRE(eventually([&] {
    try {
      return journal.emplace(hasty(options))->read({}, {}).ok();
    } catch (const BadResultAccess&) {
      return false;
    }
  }));
}

TEST_CASE("a revoke whose reply is lost takes effect once, and returns its first stamp") {
  const MariaDbServer server;
  Relay relay(server.address());
  const MySqlJournal direct(journalOptions(server.url()));
  const MySqlJournal relayed(journalOptions(server.url(relay.address())));
  const ClockHolder holder(server);
  Promise<Stamp> revoked;
  relayed->asyncRevoke(alice, Effect::log_out, revoked.callback());
  holder.awaitWaiters(1);

  SECTION("after the commit") {
    relay.freeze();
    holder.release();
    REQUIRE(eventually([&] { return !wholeLog(*direct).empty(); }));
    const Stamp logged_in_again = *direct->now();
    relay.cut();
    relay.thaw();
    CHECK(*revoked.get() == wholeLog(*direct).at(0).position.id.stamp);
    CHECK(direct->verify({.uid = "alice", .issued_at = logged_in_again})->verdict ==
          Verdict::valid);
  }
  SECTION("while the first copy still waits for the clock") {
    relay.cut();
    holder.awaitWaiters(2);
    holder.release();
    const Stamp stamp = *revoked.get();
    CHECK(stamp == wholeLog(*direct).at(0).position.id.stamp);
  }
  *direct->now();
  CHECK(wholeLog(*direct).size() == 1);
}

TEST_CASE("a revoke that is still waiting at its deadline never takes effect") {
  const MariaDbServer server;
  Relay relay(server.address());
  const MySqlJournal direct(journalOptions(server.url()));
  std::optional<MySqlJournal> relayed;
  openHasty(relayed, journalOptions(server.url(relay.address())));
  const ClockHolder holder(server);
  auto failing = std::async(std::launch::async,
                            [&] { return (*relayed)->revoke(alice, Effect::log_out).error(); });
  holder.awaitWaiters(1);
  relay.freeze();  // So the server does not learn that the client has given up.
  const Error error = failing.get();
  CHECK(error.code == ErrorCode::timeout);
  CHECK(error.outcome == Outcome::unknown);
  holder.release();
  CHECK(direct->verify({.uid = "alice"})->verdict == Verdict::valid);
}

TEST_CASE("a client that falls silent in mid-transaction loses the clock, and applies nothing") {
  const MariaDbServer server({{"--max-allowed-packet=256K"}});
  Relay relay(server.address());
  const MySqlJournal direct(journalOptions(server.url()));
  const MySqlJournal relayed(journalOptions(server.url(relay.address())));
  const ClockHolder holder(server);
  const auto crowd = numberedUsers("user-", 20'000);
  Promise<Stamp> revoked;
  relayed->asyncRevoke(crowd, Effect::log_out, revoked.callback());
  holder.awaitWaiters(1);
  relay.freeze();
  holder.release();

  const Instant start = Clock::now();
  const Stamp meanwhile = *direct->now();
  CHECK(Clock::now() - start > 1s);
  CHECK(Clock::now() - start < Options().timeout);
  CHECK(wholeLog(*direct).empty());
  relay.thaw();
  CHECK(*revoked.get() > meanwhile);
  CHECK(subjectsIn(wholeLog(*direct)).size() == crowd.size());
}

TEST_CASE("calls that arrive during a transaction share the next") {
  const MariaDbServer server;
  const MySqlJournal journal(journalOptions(server.url()));
  const ClockHolder holder(server);
  const auto commits = server.status("Com_commit");
  std::vector<Promise<Stamp>> calls(1000);
  for (auto& call : calls) journal->asyncRevoke(alice, Effect::log_out, call.callback());
  holder.release();
  Stamp last;
  for (auto& call : calls) last = std::max(last, *call.get());
  CHECK(server.status("Com_commit") - commits <= 2);
  CHECK(wholeLog(*journal).size() == calls.size());
  CHECK(journal->cutoffs({})->at(0).stamp == last);
}

TEST_CASE("each call on a frozen server fails at its own deadline, and the next one works") {
  Authority authority;
  const bool tls = GENERATE(false, true);
  CAPTURE(tls);
  MariaDbServer server(
      {.tls = tls ? std::optional(authority.serverSettings({"127.0.0.1"})) : std::nullopt});
  Options options = journalOptions(server.url());
  if (tls) options.journal_ca_file = authority.caFile();
  std::optional<MySqlJournal> opened;
  openHasty(opened, options);
  journal::Journal& journal = **opened;
  server.freeze();

  // More than the sockets' buffers take, so that the connector is stuck in a write.
  const auto crowd = numberedUsers(std::string(1000, 'x'), tls ? 3000 : 1);
  const Error sent = journal.revoke(crowd, Effect::log_out).error();
  CHECK(sent.code == ErrorCode::timeout);
  CHECK(sent.outcome == Outcome::unknown);
  CHECK(failsOnTime([&] { return journal.read({}, {}); }).code == ErrorCode::timeout);

  Promise<Stamp> earlier;
  journal.asyncNow(earlier.callback());
  std::this_thread::sleep_for(200ms);
  const Error unsent = failsOnTime([&] { return journal.revoke(alice, Effect::log_out); });
  CHECK(unsent.outcome == Outcome::not_applied);
  CHECK_FALSE(earlier.get().ok());

  server.thaw();
  REQUIRE(eventually([&] { return journal.now().ok(); }));
  REQUIRE(eventually([&] { return journal.read({}, {}).ok(); }));
  CHECK(wholeLog(journal).empty());
}

TEST_CASE("a dead server applies nothing, and a restarted one has every confirmed revoke") {
  MariaDbServer server;
  const MySqlJournal journal(journalOptions(server.url()));
  std::optional<MySqlJournal> impatient;
  openHasty(impatient, journalOptions(server.url()));
  const auto users = numberedUsers("user-", 400);
  auto writing = std::async(std::launch::async, [&] {
    std::vector<Stamp> stamps;
    for (const Principal& user : users) {
      stamps.push_back(*journal->revoke({&user, 1}, Effect::log_out));
    }
    return stamps;
  });
  REQUIRE_FALSE(journal->read({}, 20s)->empty());
  server.kill();

  const Error error = failsOnTime([&] { return (*impatient)->revoke(alice, Effect::log_out); });
  CHECK(error.code == ErrorCode::unavailable);
  CHECK(error.outcome == Outcome::not_applied);
  CHECK(contains(error.message, server.address().toString()));

  server.restart();
  const auto confirmed = writing.get();
  const auto log = wholeLog(*journal);
  std::vector<Stamp> logged;
  for (const auto& entry : log) logged.push_back(entry.position.id.stamp);
  CHECK((logged == confirmed));
  CHECK(unbroken(log));
}

TEST_CASE("a deadlock and a spell of read-only are ridden out") {
  const MariaDbServer server;
  const MySqlJournal journal(journalOptions(server.url()));
  *journal->revoke(alice, Effect::log_out);
  Promise<Stamp> revoked;

  SECTION("deadlock") {
    // It has changed more rows than the revoke, which makes the revoke the victim.
    stack::Process rival(
        server.clientCommand(),
        {.input = "BEGIN; INSERT INTO lanyard_cutoffs SELECT seq, 'other', 1 FROM seq_1_to_500;"
                  "UPDATE lanyard_cutoffs SET stamp = 1 WHERE subject = 'ulalice'; DO SLEEP(300);"
                  "SELECT 1 FROM lanyard_clock FOR UPDATE; COMMIT;"});
    REQUIRE(eventually([&] { return !running(server, "DO SLEEP").empty(); }));
    journal->asyncRevoke(alice, Effect::log_out, revoked.callback());
    REQUIRE(eventually([&] { return !running(server, "INSERT INTO lanyard_cutoffs").empty(); }));
    server.query("KILL QUERY " + running(server, "DO SLEEP").at(0).at(0));
    CHECK(rival.wait() == 0);
    CHECK(server.status("Innodb_deadlocks") == 1);
  }
  SECTION("read-only") {
    server.query("SET GLOBAL read_only = ON");
    const auto set_ups = server.status("Com_set_option");
    journal->asyncRevoke(alice, Effect::log_out, revoked.callback());
    REQUIRE(eventually([&] { return server.status("Com_set_option") > set_ups + 4; }));
    server.query("SET GLOBAL read_only = OFF");
  }
  const Stamp stamp = *revoked.get();
  CHECK(wholeLog(*journal).at(1).position.id.stamp == stamp);
  CHECK(wholeLog(*journal).size() == 2);
}

TEST_CASE("the queue is bounded, and close does not wait for a frozen server") {
  MariaDbServer server;
  const auto descriptors = openDescriptors();
  const auto threads = runningThreads();
  {
    Options options = journalOptions(server.url());
    options.max_pending = 3;
    options.max_pending_bytes = 1000;
    const MySqlJournal journal(options);
    CHECK(journal->read({}, {})->empty());
    server.freeze();
    auto reading = std::async(std::launch::async, [&] { return journal->read({}, {}); });

    std::vector<Promise<Stamp>> pending(3);
    journal->asyncRevoke(alice, Effect::log_out, pending[0].callback());
    CHECK(contains(told(journal->revoke(numberedUsers("user-", 200), Effect::log_out)),
                   "max_pending_bytes"));
    journal->asyncNow(pending[1].callback());
    journal->asyncNow(pending[2].callback());
    Promise<Stamp> refused;
    journal->asyncNow(refused.callback());
    CHECK(codeOf(refused.get()) == ErrorCode::overloaded);

    const Instant start = Clock::now();
    journal->close(100ms);
    CHECK(Clock::now() - start < 900ms);
    for (auto& call : pending) CHECK(codeOf(call.get()) == ErrorCode::closed);
    CHECK(codeOf(reading.get()) == ErrorCode::closed);
  }
  CHECK(openDescriptors() == descriptors);
  CHECK(eventually([&] { return runningThreads() <= threads; }));
}

}  // namespace
}  // namespace lanyard::test
