#include <array>

#include "support/catch.hpp"
#include "support/clients.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

const std::string journal = "lanyard:v1:revocation:{journal}:";

bool becomesRevoked(const Client& client, const std::string& uid, Stamp issued_at) {
  return eventually([&] {
    const auto revoked = client.isRevoked(uid, issued_at);
    return revoked.ok() && *revoked;
  });
}

Options impatient(const mock::Server& server) {
  Options options = server.options();
  options.max_staleness = 1s;
  return options;
}

TEST_CASE("a revocation reaches the revoker at once, then running and new clients") {
  const Store store(GENERATE(from_range(storeKinds())));
  const Client revoker = connect(store.url());
  const Client running = connect(store.url());
  const std::string uid = "al\0ice{}"s;
  const Stamp issued = *running.now();
  CHECK_FALSE(*running.isRevoked(uid, issued));

  const Stamp cutoff = *revoker.revoke(Principal::user(uid));
  CHECK(*revoker.isRevoked(uid, issued));
  CHECK(becomesRevoked(running, uid, issued));
  const Client later = connect(store.url());
  CHECK(*later.isRevoked(uid, cutoff));
  CHECK_FALSE(*later.isRevoked(uid, Stamp(cutoff.micros() + 1)));
  CHECK_FALSE(*later.isRevoked("al", issued));

  Promise<Stamp> revoked;
  revoker.asyncRevoke(Principal::user("bob"), revoked.callback());
  CHECK(*revoker.isRevoked("bob", *revoked.get()));
}

TEST_CASE("the latest cutoff wins, and a refresh never masks a logout", "[L4]") {
  const Store store(GENERATE(from_range(storeKinds())));
  const Client client = connect(store.url());
  const Client without_index =
      connect(store.url() + (contains(store.url(), "?") ? "&" : "?") + "feed=false");
  const std::array<std::string_view, 2> groups{"acme", "staff"};
  Token token{.uid = "alice", .groups = groups, .session = "phone", .issued_at = *client.now()};
  const auto judged = [&](Verdict expected) {
    CHECK(*client.verdict(token) == expected);
    CHECK(*client.isRevoked(token) == (expected != Verdict::valid));
    CHECK(*connect(store.url()).verdict(token) == expected);
    const Verification verification = *without_index.verify(token);
    CHECK(verification.verdict == expected);
    return verification.checked_at;
  };

  *client.revoke({Principal::group("alice"), Principal::user("acme"), Principal::session("staff")});
  judged(Verdict::valid);
  *client.revoke(Principal::group("staff"), Effect::refresh_claims);
  token.checked_at = judged(Verdict::needs_refresh);
  judged(Verdict::valid);

  *client.revoke(Principal::session("phone"));
  *client.revoke(Principal::session("phone"), Effect::refresh_claims);
  token.checked_at = judged(Verdict::logged_out);
  judged(Verdict::logged_out);
  CHECK(codeOf(without_index.isRevoked("alice", token.issued_at)) == ErrorCode::stale);
}

TEST_CASE("only the login before the revocation dies, whatever the clocks do", "[L3]") {
  mock::Server server;
  const Client one = connect(server.options());
  const Client other = connect(server.options());
  // After the step back, the store's clock is behind its stamps and they go up by one.
  for (const auto step : {0s, 20s, -40s, 0s}) {
    server.advanceClock(step);
    for (int round = 0; round < 20; ++round) {
      const Stamp before = *one.now();
      const Stamp cutoff = *other.revoke(Principal::user("alice"));
      const Stamp after = *one.now();
      if (step < 0s) CHECK(after.time() - before.time() < 1ms);
      REQUIRE(before < cutoff);
      REQUIRE(cutoff < after);
      REQUIRE(becomesRevoked(one, "alice", before));
      REQUIRE_FALSE(*one.isRevoked("alice", after));
      REQUIRE_FALSE(*other.isRevoked("alice", after));
    }
  }
}

TEST_CASE("many principals are revoked under one stamp") {
  const Store store(GENERATE(from_range(storeKinds())));
  const Client client = connect(store.url());
  const Stamp issued = *client.now();
  std::vector<Principal> principals{Principal::user(std::string(limits::id_bytes, 'x'))};
  while (principals.size() < 5000) principals.push_back(Principal::user("a"));
  while (principals.size() < 30'000)
    principals.push_back(Principal::user(std::to_string(principals.size())));
  const Stamp cutoff = *client.revoke(principals);

  const Client later = connect(store.url());
  CHECK(std::ranges::all_of(principals, [&](const Principal& principal) {
    return *later.isRevoked(principal.id(), cutoff);
  }));
  CHECK(later.stats().index_records == 25'002);
  CHECK(later.stats().feed_rescans == 0);

  CHECK(client.revoke(std::vector<Principal>()).ok());
  CHECK(codeOf(client.revoke({Principal::user("bob"), Principal::group("")})) ==
        ErrorCode::invalid_argument);
  principals.resize(limits::batch_items + 1, Principal::user("bob"));
  CHECK(codeOf(client.revoke(principals)) == ErrorCode::too_large);
  CHECK(client.verify({.uid = "bob", .issued_at = issued})->verdict == Verdict::valid);
  CHECK(codeOf(client.verify({})) == ErrorCode::invalid_argument);
}

TEST_CASE("an index that cannot be proven complete never says valid") {
  mock::Server server;
  const Client client = connect(impatient(server));
  const Stamp issued = *client.now();
  *client.revoke(Principal::user("alice"));

  SECTION("the store is frozen") {
    server.freeze(0);
  }
  SECTION("the store is reachable, but takes no writes") {
    server.inject({.command = "EVAL",
                   .containing = journal,
                   .times = mock::Fault::always,
                   .action = mock::Action::error_reply,
                   .text = "MISCONF no disk"});
  }
  CHECK(eventually([&] { return codeOf(client.isRevoked("bob", issued)) == ErrorCode::stale; }));
  CHECK(*client.isRevoked("alice", issued));
  CHECK(client.stats().feed_age.value() > 900ms);

  server.revive(0);
  server.clearFaults();
  CHECK(eventually([&] { return client.isRevoked("bob", issued).ok(); }));
}

TEST_CASE("a feed that answers but brings nothing is not taken for a quiet one") {
  mock::Server server;
  const Client client = connect(impatient(server));
  const Stamp issued = *client.now();
  server.inject({.command = "XREAD",
                 .times = mock::Fault::always,
                 .action = mock::Action::raw_reply,
                 .text = "*-1\r\n"});
  REQUIRE(eventually([&] { return server.requests().size() > 200; }));
  *connect(server.url() + "?feed=false").revoke(Principal::user("alice"));
  CHECK(eventually([&] { return !client.isRevoked("alice", issued).ok(); }));
}

TEST_CASE("old tokens go to verify, which knows until the cutoff is forgotten") {
  mock::Server server;
  const Client client = connect(impatient(server));
  const Stamp issued = *client.now();
  *client.revoke(Principal::user("alice"));

  server.advanceClock(14h);
  CHECK(eventually(
      [&] { return codeOf(client.isRevoked("bob", issued)) == ErrorCode::needs_verify; }));
  const Client later = connect(server.options());
  CHECK(codeOf(later.isRevoked("alice", issued)) == ErrorCode::needs_verify);
  CHECK(later.verify({.uid = "alice", .issued_at = issued})->verdict == Verdict::logged_out);
  Token bob{.uid = "bob", .issued_at = issued};
  const Verification checked = *later.verify(bob);
  CHECK(checked.verdict == Verdict::valid);
  bob.checked_at = checked.checked_at;
  CHECK_FALSE(*later.isRevoked(bob));

  server.advanceClock(cutoff_retention);
  const Client much_later = connect(server.options());
  CHECK(stack::Shell(server.address(0)).call({"ZCARD", journal + "cutoffs"}).integer() == 0);
  CHECK(much_later.verify({.uid = "alice", .issued_at = issued})->verdict == Verdict::logged_out);
  CHECK(much_later.verify(bob)->verdict == Verdict::valid);
}

TEST_CASE("entries deleted from the log leave a gap that is not vouched for") {
  const stack::StoreServer server;
  const Client client = connect(server.url());
  const Stamp issued = *client.now();
  std::vector<Stamp> stamps;
  for (const char* uid : {"a", "b", "c"}) stamps.push_back(*client.revoke(Principal::user(uid)));
  const std::size_t lost = GENERATE(0U, 1U, 2U);
  server.shell().require({"XDEL", journal + "log", std::to_string(stamps[lost].micros()) + "-0"});

  const Client later = connect(server.url());
  const std::string uid(1, static_cast<char>('a' + lost));
  CHECK(codeOf(later.isRevoked(uid, issued)) == ErrorCode::needs_verify);
  CHECK(later.verify({.uid = uid, .issued_at = issued})->verdict == Verdict::logged_out);
  CHECK_FALSE(*later.isRevoked(uid, *later.now()));
}

TEST_CASE("a damaged entry stops a client from starting, and is named") {
  const stack::StoreServer server;
  const std::string id = std::to_string(connect(server.url()).now()->micros()) + "-0";
  server.shell().require(
      {"XADD", journal + "log", id, "after", "0-0/", "link", "x", "subjects", "?"});
  server.shell().require({"HSET", journal + "clock", "tail", id + "/x"});
  const auto client = Client::connect(server.url());
  REQUIRE(codeOf(client) == ErrorCode::protocol);
  CHECK(contains(client.error().message, id));
}

TEST_CASE("a journal that has lost its clock is still read whole") {
  const stack::StoreServer server;
  const Client client = connect(server.url());
  const Stamp issued = *client.now();
  const std::array uids{"a", "b", "c"};
  for (const char* uid : uids) {
    *client.revoke(Principal::user(uid));
    server.shell().require({"DEL", journal + "clock"});
  }
  const Client later = connect(server.url());
  for (const char* uid : uids) CHECK(*later.isRevoked(uid, issued));
  CHECK_FALSE(*later.isRevoked("d", issued));
}

TEST_CASE("a log with several broken links loads, as far as it can be trusted") {
  const stack::StoreServer server;
  const Client writer = connect(server.url() + "?feed=false");
  const Stamp issued = *writer.now();
  for (const char* uid : {"a", "b", "c"}) {
    server.shell().require({"HSET", journal + "clock", "tail", "1-0/elsewhere"});
    *writer.revoke(Principal::user(uid));
  }
  const Client client = connect(server.url());
  CHECK(*client.isRevoked("a", issued));
  CHECK(codeOf(client.isRevoked("d", issued)) == ErrorCode::needs_verify);
  CHECK_FALSE(*client.isRevoked("d", *client.now()));
}

TEST_CASE("a gap in the log does not make a client forget what it knew") {
  mock::Server server;
  const Client client = connect(impatient(server));
  const Stamp issued = *client.now();
  *client.revoke(Principal::user("alice"));
  const std::string lost = std::to_string(client.now()->micros()) + "-0/lost";
  stack::Shell(server.address(0)).require({"HSET", journal + "clock", "tail", lost});
  REQUIRE(eventually([&] { return !client.isRevoked("bob", issued).ok(); }));
  CHECK_FALSE(eventually([&] { return !client.isRevoked("alice", issued).ok(); }, 1s));
}

}  // namespace
}  // namespace lanyard::test
