// What every journal must do, wherever it is kept.

#include <algorithm>
#include <array>
#include <future>
#include <list>
#include <map>
#include <set>

#include "base/key_space.hpp"
#include "base/random.hpp"
#include "journal/entries.hpp"
#include "journal/store_journal.hpp"
#include "lanyard/limits.hpp"
#include "stack/mariadb_server.hpp"
#include "support/catch.hpp"
#include "support/clients.hpp"
#include "support/journals.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using journal::Journal;
using journal::LogEntry;

/// Where journals are kept. The tests share each, and keep apart by namespace.
struct Keeper {
  std::string name;
  std::shared_ptr<Store> store{};
  std::shared_ptr<stack::MariaDbServer> database{};
};

std::vector<Keeper> startKeepers() {
  std::vector<Keeper> all;
  for (const StoreKind kind : relayableStoreKinds()) {
    all.push_back({Catch::Detail::stringify(kind), std::make_shared<Store>(kind)});
  }
  if (LANYARD_WITH_MYSQL) {
    // Settings that a journal must not depend on.
    const stack::MariaDbSettings awkward{
        {"--default-time-zone=-09:30", "--sql-mode=ANSI,NO_BACKSLASH_ESCAPES", "--autocommit=0",
         "--completion-type=CHAIN", "--max-allowed-packet=1M", "--default-storage-engine=MyISAM"}};
    all.push_back({"mariadb", nullptr, std::make_shared<stack::MariaDbServer>(awkward)});
  }
  return all;
}

const std::vector<Keeper>& keepers() {
  static const auto started = startKeepers();
  return started;
}

/// An empty journal, which any number of clients may open.
class Site {
 public:
  explicit Site(const Keeper& keeper)
      : keeper_(keeper),
        options_(keeper.store ? *Options::fromUrl(keeper.store->url())
                              : journalOptions(keeper.database->url())) {
    options_.key_namespace = "n" + std::to_string(randomNumber());
    options_.timeout = stack::patience;
    options_.stall_timeout = stack::patience;  // The mock is slow under a sanitizer.
  }

  Journal& open() {
    if (keeper_.database) return *in_database_.emplace_back(options_);
    pool::Pool& pool = pools_.emplace_back(options_, nullptr);
    *pool.waitUntilReady();
    return in_store_.emplace_back(pool, keyPrefix(options_));
  }

  /// As if the server's clock had once been so far ahead.
  void setLastStamp(Stamp stamp) const {
    const std::string micros = std::to_string(stamp.micros());
    if (keeper_.database) {
      keeper_.database->query("UPDATE lanyard_clock SET stamp = " + micros +
                              " WHERE namespace = '" + options_.key_namespace + "'; COMMIT");
    } else {
      stack::Shell(options_.nodes.front())
          .require({"HSET", keyPrefix(options_) + "revocation:{journal}:clock", "stamp", micros});
    }
  }

 private:
  const Keeper& keeper_;
  Options options_;
  std::list<pool::Pool> pools_;
  std::list<journal::StoreJournal> in_store_;
  std::list<MySqlJournal> in_database_;
};

Stamp revokeOne(Journal& journal, const Principal& principal, Effect effect = Effect::log_out) {
  return *journal.revoke(std::array{principal}, effect);
}

Verdict verdictOf(Journal& journal, const Token& token) {
  return journal.verify(token)->verdict;
}

Stamp after(Stamp stamp, std::chrono::microseconds duration = 1us) {
  return stamp.time() + duration;
}

std::map<std::string, Stamp> allCutoffs(Journal& journal) {
  std::map<std::string, Stamp> all;
  for (Stamp reached;;) {
    const auto page = *journal.cutoffs(reached);
    if (page.empty()) return all;
    REQUIRE(std::ranges::is_sorted(page, {}, &journal::Cutoff::stamp));
    REQUIRE(page.front().stamp > reached);
    for (const auto& cutoff : page) all[cutoff.subject] = cutoff.stamp;
    reached = page.back().stamp;
  }
}

#define FOR_EACH_KEEPER                                  \
  const Keeper keeper = GENERATE(from_range(keepers())); \
  CAPTURE(keeper.name);                                  \
  Site site(keeper);                                     \
  Journal& journal = site.open()

TEST_CASE("stamps follow the server's time, and rise even when that is behind") {
  FOR_EACH_KEEPER;
  const Stamp before = std::chrono::system_clock::now();
  const Stamp first = *journal.now();
  CHECK(first >= after(before, -1s));
  CHECK(first <= after(std::chrono::system_clock::now(), 1s));

  const Stamp ahead = after(first, 1h);
  site.setLastStamp(ahead);
  CHECK(*journal.now() == after(ahead, 1us));
  CHECK(revokeOne(site.open(), Principal::user("alice")) == after(ahead, 2us));
  CHECK(journal.verify({.uid = "alice"})->checked_at == after(ahead, 3us));
  CHECK(journal.heartbeat()->stamp == after(ahead, 4us));
}

TEST_CASE("the log links its entries, and a heartbeat names the last") {
  FOR_EACH_KEEPER;
  CHECK(journal.heartbeat()->tail == journal::Position());
  CHECK(wholeLog(journal).empty());

  const Stamp first = revokeOne(journal, Principal::user("alice"));
  const auto crowd = numberedUsers("user-", 5000);
  const Stamp second = *journal.revoke(crowd, Effect::refresh_claims);
  const auto packed = journal::packEntries(crowd, Effect::refresh_claims);
  const auto log = wholeLog(journal);
  REQUIRE(packed.size() > 1);
  REQUIRE(log.size() == 1 + packed.size());
  CHECK(unbroken(log));
  CHECK(log[0].previous == journal::Position());
  CHECK(log[0].position.id == journal::EntryId{first, 0});
  CHECK(log[0].position.link.size() == journal::link_length);
  CHECK(log[0].position.link != log[1].position.link);
  for (std::size_t part = 0; part < packed.size(); ++part) {
    CHECK(log[1 + part].position.id == journal::EntryId{second, part});
    CHECK((log[1 + part].packed_subjects == packed[part]));
  }
  CHECK(journal.heartbeat()->tail == log.back().position);
  CHECK(journal.read(log[1].position.id, {})->at(0).position == log[2].position);
}

TEST_CASE("verify judges each principal and effect, to the microsecond") {
  FOR_EACH_KEEPER;
  const std::array<std::string_view, 2> groups{"brand", "team"};
  const auto principal =
      GENERATE(Principal::user("alice"), Principal::group("team"), Principal::session("phone"));
  const auto verdict = [&](Stamp issued_at, Stamp checked_at = {}) {
    return verdictOf(journal, {"alice", groups, "phone", issued_at, checked_at});
  };
  const Stamp issued_at = *journal.now();
  revokeOne(journal, Principal::group("alice"));
  CHECK(verdict(issued_at) == Verdict::valid);

  const Stamp refresh = revokeOne(journal, principal, Effect::refresh_claims);
  CHECK(verdict(issued_at, refresh) == Verdict::needs_refresh);
  CHECK(verdict(issued_at, after(refresh)) == Verdict::valid);
  CHECK(verdict(after(refresh)) == Verdict::valid);

  const Stamp logout = revokeOne(journal, principal);
  const Stamp again = revokeOne(journal, principal, Effect::refresh_claims);
  CHECK(verdict(logout, after(again)) == Verdict::logged_out);
  CHECK(verdict(after(logout)) == Verdict::needs_refresh);
  CHECK(verdict(after(again)) == Verdict::valid);
}

TEST_CASE("ids are bytes, and namespaces are apart") {
  FOR_EACH_KEEPER;
  std::string every_byte;
  while (every_byte.size() < limits::id_bytes) every_byte += static_cast<char>(every_byte.size());
  const std::vector<std::string> revoked{"alice", "o'brien\\'); -- ", every_byte};
  const std::vector<std::string> spared{"Alice", "alice ", std::string("alice\0", 6),
                                        every_byte.substr(0, limits::id_bytes - 1)};
  for (const auto& uid : revoked) revokeOne(journal, Principal::user(uid));
  for (const auto& uid : revoked) CHECK(verdictOf(journal, {.uid = uid}) == Verdict::logged_out);
  for (const auto& uid : spared) CHECK(verdictOf(journal, {.uid = uid}) == Verdict::valid);
  CHECK(subjectsIn(wholeLog(journal)).back() == "ul" + every_byte);

  Site other_site(keeper);
  Journal& other = other_site.open();
  CHECK(verdictOf(other, {.uid = "alice"}) == Verdict::valid);
  CHECK(wholeLog(other).empty());
  CHECK(allCutoffs(other).empty());

  const std::string key = every_byte.substr(0, 16);
  CHECK(*journal.chunkKey(key) == key);
  CHECK(*site.open().chunkKey("another proposal") == key);
  CHECK(*other.chunkKey("another proposal") == "another proposal");
}

TEST_CASE("cutoffs come in pages of whole stamps, each subject with its latest") {
  FOR_EACH_KEEPER;
  std::map<std::string, Stamp> expected;
  for (const std::string prefix : {"a", "b", "c", "d", "b"}) {
    const auto users = numberedUsers(prefix, prefix == "c" ? 12'000 : 4000);
    const Stamp stamp = *journal.revoke(users, Effect::log_out);
    for (const Principal& user : users) expected["ul" + user.id()] = stamp;
  }
  CHECK(journal.cutoffs({})->size() < expected.size());
  CHECK((allCutoffs(journal) == expected));
}

TEST_CASE("the largest revocation has one stamp, and the largest token is judged") {
  FOR_EACH_KEEPER;
  const auto crowd = numberedUsers("user-", limits::batch_items);
  const Stamp stamp = *journal.revoke(crowd, Effect::log_out);
  const auto log = wholeLog(journal);
  CHECK(subjectsIn(log).size() == crowd.size());
  CHECK(log.front().position.id.stamp == stamp);
  CHECK(log.back().position.id.stamp == stamp);

  std::vector<std::string_view> groups;
  for (const Principal& principal : crowd) groups.emplace_back(principal.id());
  CHECK(verdictOf(journal, {.uid = "alice", .groups = groups}) == Verdict::valid);
  revokeOne(journal, Principal::group(groups.back()));
  CHECK(verdictOf(journal, {.uid = "alice", .groups = groups}) == Verdict::logged_out);
}

TEST_CASE("a read waits for an entry, and no longer than asked") {
  FOR_EACH_KEEPER;
  const Instant start = Clock::now();
  CHECK(journal.read({}, 150ms)->empty());
  CHECK(Clock::now() - start >= 140ms);

  auto reading = std::async(std::launch::async, [&] { return *journal.read({}, 20s); });
  CHECK(reading.wait_for(50ms) == std::future_status::timeout);
  const Stamp stamp = revokeOne(site.open(), Principal::user("alice"));
  CHECK(reading.get().at(0).position.id.stamp == stamp);
  CHECK(Clock::now() - start < 15s);
}

TEST_CASE("what has outlived its retention goes in steps, and is not taken for valid") {
  FOR_EACH_KEEPER;
  const Stamp issued_at = *journal.now();
  const Stamp old = *journal.revoke(numberedUsers("old-", 2500), Effect::log_out);
  Stamp last;
  for (const Principal& user : numberedUsers("single-", 150)) last = revokeOne(journal, user);

  site.setLastStamp(after(old, journal::log_age - 1min));
  *journal.heartbeat();
  CHECK(wholeLog(journal).front().position.id.stamp == old);

  site.setLastStamp(after(last, cutoff_retention - 1h));
  const Stamp kept = revokeOne(journal, Principal::user("kept"));
  const auto tail = journal.heartbeat()->tail;
  CHECK(wholeLog(journal).front().position.id.stamp > old);
  CHECK(wholeLog(journal).back().position == tail);
  CHECK(allCutoffs(journal).size() == 2651);
  CHECK(verdictOf(journal, {.uid = "bystander", .issued_at = issued_at}) == Verdict::valid);

  site.setLastStamp(after(last, cutoff_retention + 1h));
  *journal.heartbeat();
  CHECK(allCutoffs(journal).size() == 1651);
  CHECK(verdictOf(journal, {.uid = "bystander", .issued_at = old}) == Verdict::logged_out);
  CHECK(verdictOf(journal, {.uid = "bystander", .issued_at = after(old)}) == Verdict::valid);
  *journal.heartbeat();
  CHECK(journal.heartbeat()->tail == tail);
  CHECK((allCutoffs(journal) == std::map<std::string, Stamp>{{"ulkept", kept}}));
  CHECK(verdictOf(journal, {.uid = "x", .issued_at = last}) == Verdict::logged_out);
  CHECK(verdictOf(journal, {.uid = "x", .issued_at = old, .checked_at = kept}) == Verdict::valid);
}

TEST_CASE("async calls have a stamp each, and a verdict that fits it") {
  FOR_EACH_KEEPER;
  constexpr std::size_t rounds = 300;
  const auto users = numberedUsers("user-", rounds);
  std::vector<Promise<Stamp>> nows(rounds);
  std::vector<Promise<Stamp>> revokes(rounds);
  std::vector<Promise<Verification>> checks(rounds);
  for (std::size_t round = 0; round < rounds; ++round) {
    journal.asyncNow(nows[round].callback());
    journal.asyncVerify({.uid = users[round].id()}, checks[round].callback());
    journal.asyncRevoke({&users[round], 1}, Effect::log_out, revokes[round].callback());
  }
  std::set<Stamp> stamps;
  for (std::size_t round = 0; round < rounds; ++round) {
    const Stamp revoked_at = *revokes[round].get();
    const Verification check = *checks[round].get();
    REQUIRE((check.verdict == Verdict::logged_out) == (check.checked_at > revoked_at));
    stamps.insert({*nows[round].get(), revoked_at, check.checked_at});
  }
  CHECK(stamps.size() == 3 * rounds);
  CHECK(unbroken(wholeLog(journal)));
}

TEST_CASE("a reader that tails eight writers misses nothing") {
  FOR_EACH_KEEPER;
  constexpr std::size_t writers = 8;
  constexpr std::size_t each = 150;
  using Stamps = std::map<std::string, Stamp>;
  std::vector<std::future<Stamps>> writing;
  for (std::size_t writer = 0; writer < writers; ++writer) {
    writing.push_back(std::async(std::launch::async, [&own = site.open(), writer] {
      Stamps stamps;
      for (const Principal& user : numberedUsers(std::to_string(writer) + "-", each)) {
        stamps["ul" + user.id()] = revokeOne(own, user);
      }
      return stamps;
    }));
  }

  std::vector<LogEntry> tailed;
  const auto catchUp = [&] {
    const auto heartbeat = *journal.heartbeat();
    const auto at = [&] { return tailed.empty() ? journal::EntryId() : tailed.back().position.id; };
    while (at() < heartbeat.tail.id) {
      const auto page = *journal.read(at(), {});
      REQUIRE_FALSE(page.empty());
      tailed.insert(tailed.end(), page.begin(), page.end());
    }
  };
  Stamps written;
  for (auto& writer : writing) {
    while (writer.wait_for(0s) != std::future_status::ready) catchUp();
    written.merge(writer.get());
  }
  catchUp();

  Stamps seen;
  for (const LogEntry& entry : tailed) seen[subjectsIn({entry}).at(0)] = entry.position.id.stamp;
  CHECK(tailed.size() == writers * each);
  CHECK((seen == written));
  CHECK(unbroken(tailed));
}

TEST_CASE("close lets pending calls finish, and fails later ones") {
  FOR_EACH_KEEPER;
  Promise<Stamp> pending;
  journal.asyncRevoke(numberedUsers("user-", 10), Effect::log_out, pending.callback());
  journal.close(20s);
  CHECK(pending.get().ok());

  Promise<Stamp> late;
  journal.asyncNow(late.callback());
  CHECK(codeOf(late.get()) == ErrorCode::closed);
  CHECK(codeOf(journal.now()) == ErrorCode::closed);
  CHECK(codeOf(journal.read({}, 1s)) == ErrorCode::closed);
  CHECK(subjectsIn(wholeLog(site.open())).size() == 10);
}

}  // namespace
}  // namespace lanyard::test
