#include "index/index.hpp"

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include <array>
#include <bit>
#include <map>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "lanyard/limits.hpp"
#include "support/catch.hpp"
#include "unit/index/fixture.hpp"

namespace lanyard::index {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::uint64_t opensslSipHash13(DigestKey key, std::string_view text) {
  std::size_t size = 8;
  unsigned compression_rounds = 1;
  unsigned final_rounds = 3;
  const std::array parameters{
      OSSL_PARAM_construct_size_t(OSSL_MAC_PARAM_SIZE, &size),
      OSSL_PARAM_construct_uint(OSSL_MAC_PARAM_C_ROUNDS, &compression_rounds),
      OSSL_PARAM_construct_uint(OSSL_MAC_PARAM_D_ROUNDS, &final_rounds),
      OSSL_PARAM_construct_end()};
  std::array<unsigned char, 8> digest{};
  REQUIRE(EVP_Q_mac(nullptr, "SIPHASH", nullptr, nullptr, parameters.data(), &key, sizeof key,
                    reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(),
                    digest.size(), nullptr) != nullptr);
  return std::bit_cast<std::uint64_t>(digest);
}

template <typename T>
ErrorCode codeOf(const Result<T>& result) {
  return result.error().code;
}

TEST_CASE("A digest is SipHash-1-3 at every length") {
  std::mt19937_64 random(1);
  std::string text;
  while (text.size() < 300) {
    const DigestKey key{random(), random()};
    REQUIRE(Digester(key)(text) == opensslSipHash13(key, text));
    text.push_back(static_cast<char>(random()));
  }
  CHECK(DigestKey::random().low != DigestKey::random().low);
}

TEST_CASE("An entry is stored as digest, stamp, then scope and effect") {
  const Entry entry = Entry::of(0x0807060504030201U, Scope::session, Effect::refresh_claims,
                                Stamp(0x0f0e0d0c0b0a09));
  CHECK(std::bit_cast<std::array<std::uint8_t, 16>>(entry) ==
        std::array<std::uint8_t, 16>{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0x21});

  const Entry late = Entry::of(1, Scope::user, Effect::log_out, Stamp(std::int64_t{1} << 60));
  CHECK(late.stamp() == Stamp(Entry::last_micros));
  CHECK(late.scope() == Scope::user);
  CHECK(Entry::of(1, Scope::user, Effect::log_out, Stamp(-5)) == Entry{1, 0});
}

TEST_CASE_METHOD(IndexFixture, "The latest applicable cutoff wins in any order", "[L4]") {
  std::vector entries{index.entry(Scope::user, Effect::log_out, "alice", Stamp(10)),
                      index.entry(Scope::user, Effect::log_out, "alice", Stamp(20)),
                      index.entry(Scope::user, Effect::refresh_claims, "alice", Stamp(40)),
                      index.entry(Scope::group, Effect::log_out, "acme", Stamp(30)),
                      index.entry(Scope::group, Effect::log_out, "alice", Stamp(90))};
  const std::array<std::string_view, 1> groups{"acme"};
  std::ranges::sort(entries);
  do {
    // Two arrive in loads of their own, as from two chunks, and the others from the feed.
    Index arrived(key);
    for (std::size_t at = 0; at < entries.size(); ++at) {
      at % 2 == 0 ? arrived.add({&entries[at], 1}) : load(arrived, {&entries[at], 1});
    }
    arrived.markComplete(Clock::now() + 1h, Stamp(0));
    const auto verdictOf = [&](std::size_t group_count, int issued_at, int checked_at) {
      return *arrived.verdict(
          {"alice", {groups.data(), group_count}, "", Stamp(issued_at), Stamp(checked_at)});
    };
    REQUIRE(verdictOf(0, 20, 50) == Verdict::logged_out);
    REQUIRE(verdictOf(0, 21, 0) == Verdict::needs_refresh);
    REQUIRE(verdictOf(1, 30, 0) == Verdict::logged_out);
    REQUIRE(verdictOf(1, 31, 40) == Verdict::needs_refresh);
    REQUIRE(verdictOf(1, 31, 41) == Verdict::valid);
    REQUIRE(verdictOf(1, 41, 0) == Verdict::valid);
  } while (std::ranges::next_permutation(entries).found);
}

TEST_CASE_METHOD(IndexFixture, "The index says valid only while it is vouched for") {
  logOut("alice", 100);
  const auto requireStale = [this] {
    CHECK(codeOf(index.isRevoked("bob", Stamp(100))) == ErrorCode::stale);
    CHECK(codeOf(index.isRevoked("alice", Stamp(101))) == ErrorCode::stale);
    CHECK(*index.isRevoked("alice", Stamp(100)));
  };
  requireStale();

  index.markComplete(Clock::time_point::max(), Stamp(0));
  CHECK_FALSE(*index.isRevoked("bob", Stamp(100)));
  index.markStale();
  requireStale();

  vouch(0);
  CHECK_FALSE(*index.isRevoked("alice", Stamp(101)));
  index.markComplete(Clock::now(), Stamp(0));
  requireStale();
  index.markComplete(Clock::time_point::min(), Stamp(0));
  requireStale();
}

TEST_CASE_METHOD(IndexFixture, "The index turns stale at its deadline with no other call") {
  const auto deadline = Clock::now() + 2ms;
  index.markComplete(deadline, Stamp(0));
  while (Clock::now() < deadline) std::ignore = index.isRevoked("bob", Stamp(1));
  CHECK(codeOf(index.isRevoked("bob", Stamp(1))) == ErrorCode::stale);
}

TEST_CASE_METHOD(IndexFixture, "The horizon moves back only as far as nothing was pruned") {
  logOut("alice", 100);
  vouch(500);
  CHECK(*index.isRevoked("alice", Stamp(100)));
  CHECK(codeOf(index.isRevoked("bob", Stamp(500))) == ErrorCode::needs_verify);
  CHECK_FALSE(*index.isRevoked({.uid = "bob", .issued_at = Stamp(1), .checked_at = Stamp(501)}));

  index.maintain();
  REQUIRE(index.records() == 0);
  vouch(0);
  CHECK(codeOf(index.isRevoked("alice", Stamp(100))) == ErrorCode::needs_verify);
  CHECK_FALSE(*index.isRevoked("alice", Stamp(101)));
}

TEST_CASE_METHOD(IndexFixture, "A lookup refuses an empty uid and ids over the limit") {
  vouch(0);
  const std::string longest(limits::id_bytes, 'x');
  const std::string too_long = longest + 'x';
  const std::array<std::string_view, 2> groups{"acme", too_long};
  CHECK(codeOf(index.isRevoked("", Stamp(1))) == ErrorCode::invalid_argument);
  CHECK_FALSE(*index.isRevoked(longest, Stamp(1)));
  CHECK(codeOf(index.isRevoked(too_long, Stamp(1))) == ErrorCode::too_large);
  CHECK(codeOf(index.verdict({.uid = "a", .groups = groups})) == ErrorCode::too_large);
  CHECK(codeOf(index.isRevoked({.uid = "a", .session = too_long})) == ErrorCode::too_large);
}

TEST_CASE_METHOD(IndexFixture, "A principal that is revoked many times takes one record") {
  std::vector<Entry> entries;
  for (int stamp = 1; stamp <= 20'000; ++stamp) {
    entries.push_back(index.entry(Scope::user, Effect::log_out, "alice", Stamp(stamp)));
  }
  index.add(entries);
  CHECK(index.records() == 1);
  std::ranges::reverse(entries);
  load(index, entries);
  index.add(entries);
  CHECK(index.records() == 1);
  CHECK(*index.isRevoked("alice", Stamp(20'000)));
}

TEST_CASE_METHOD(IndexFixture, "At rest a record takes at most 19 bytes, until it is pruned") {
  load(index, logouts(0, 100'000));
  CHECK(index.bytes() <= 19 * index.records());

  index.add(logouts(100'000, 106'000));
  index.maintain();
  CHECK(index.bytes() > 19 * index.records());
  for (int call = 0; call < 5; ++call) index.maintain();
  CHECK(index.records() == 106'000);
  CHECK(index.bytes() <= 19 * index.records());

  vouch(100);
  index.maintain();
  CHECK(index.records() == 106'000);
  vouch(50'000);
  index.maintain();
  CHECK(index.records() == 56'000);
  CHECK(index.bytes() <= 19 * index.records());
}

TEST_CASE("Borrowed runs come out in order, alone or among other entries") {
  std::mt19937_64 random(5);
  const auto draw = [&] { return Entry::of(random(), Scope::user, Effect::log_out, Stamp(1)); };
  Sorter sorter;
  std::vector<Entry> all;
  const int runs = GENERATE(1, 3);
  const int loose = GENERATE(0, 20, 2000);
  for (int count = 0; count < runs; ++count) {
    for (int added = 0; added < loose; ++added) sorter.add(all.emplace_back(draw()));
    const auto run = std::make_shared<std::vector<Entry>>(5000);
    std::generate(run->begin(), run->end(), draw);
    std::sort(run->begin(), run->end());
    all.insert(all.end(), run->begin(), run->end());
    sorter.borrow(*run, run);
  }
  CHECK(sorter.size() == all.size());
  std::vector<Entry> drained;
  sorter.drain([&](auto run) { drained.insert(drained.end(), run.begin(), run.end()); });
  std::sort(all.begin(), all.end());
  CHECK((drained == all));
}

/// Keeps every cutoff for ever, in the plainest way.
class Model {
 public:
  void add(Scope scope, Effect effect, const std::string& id, Stamp stamp) {
    Stamp& latest = cutoffs_[{scope, effect, id}];
    latest = std::max(latest, stamp);
  }

  /// The verdict from the cutoffs after `horizon`.
  [[nodiscard]] Verdict verdict(const Token& token, Stamp horizon) const {
    const auto reaches = [&](Effect effect, Stamp stamp) {
      const auto of = [&](Scope scope, std::string_view id) {
        const auto found = cutoffs_.find({scope, effect, std::string(id)});
        return found != cutoffs_.end() && found->second >= stamp && found->second > horizon;
      };
      return of(Scope::user, token.uid) || of(Scope::session, token.session) ||
             std::ranges::any_of(token.groups, [&](auto id) { return of(Scope::group, id); });
    };
    if (reaches(Effect::log_out, token.issued_at)) return Verdict::logged_out;
    return reaches(Effect::refresh_claims, std::max(token.issued_at, token.checked_at))
               ? Verdict::needs_refresh
               : Verdict::valid;
  }

 private:
  std::map<std::tuple<Scope, Effect, std::string>, Stamp> cutoffs_;
};

struct ModelFixture : IndexFixture {
  std::int64_t below(std::int64_t bound) {
    return std::uniform_int_distribution<std::int64_t>(0, bound - 1)(random);
  }
  std::string anyId() { return std::to_string(below(1500)); }
  Stamp recentStamp() { return Stamp(now - below(1000)); }

  std::vector<Entry> newEntries() {
    std::vector<Entry> entries(static_cast<std::size_t>(below(2) == 0 ? below(4) : below(600)));
    for (Entry& entry : entries) {
      const auto scope = static_cast<Scope>(below(3));
      const auto effect = static_cast<Effect>(below(2));
      const std::string id = anyId();
      entry = index.entry(scope, effect, id, recentStamp());
      model.add(scope, effect, id, entry.stamp());
    }
    return entries;
  }

  void step() {
    now += below(40);
    const std::int64_t action = below(10);
    if (action < 4) return index.add(newEntries());
    if (action < 5) return load(index, newEntries());
    if (action < 8) return index.maintain();
    horizon = Stamp(now - 600 - below(500));
    highest_horizon = std::max(highest_horizon, horizon);
    vouch(horizon.micros());
  }

  void checkAnyToken() {
    const std::array ids{anyId(), anyId(), anyId(), anyId()};
    const std::array<std::string_view, 2> groups{ids[1], ids[2]};
    const Token token{ids[0], std::span(groups).first(static_cast<std::size_t>(below(3))),
                      below(2) == 0 ? std::string_view() : ids[3], recentStamp(),
                      below(2) == 0 ? Stamp() : recentStamp()};
    const Stamp checked_at = std::max(token.issued_at, token.checked_at);

    // A cutoff that was ever behind the horizon may or may not have been pruned.
    const Verdict known = index.knownVerdict(token);
    REQUIRE(known >= model.verdict(token, highest_horizon));
    REQUIRE(known <= model.verdict(token, Stamp()));

    const Result<Verdict> verdict = index.verdict(token);
    if (!verdict.ok()) {
      REQUIRE(codeOf(verdict) == ErrorCode::needs_verify);
      REQUIRE((known == Verdict::valid && checked_at <= highest_horizon));
      return;
    }
    REQUIRE((*verdict == known && *index.isRevoked(token) == (known != Verdict::valid)));
    if (known != Verdict::valid) return;
    REQUIRE(checked_at > horizon);
    REQUIRE(model.verdict(token, Stamp(checked_at.micros() - 1)) == Verdict::valid);
  }

  std::mt19937_64 random;
  Model model;
  std::int64_t now = 2000;
  Stamp horizon;
  Stamp highest_horizon;
};

TEST_CASE("The index agrees with a model through adds, loads, merges and pruning") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  CAPTURE(seed);
  ModelFixture run;
  run.random.seed(seed);
  run.vouch(0);
  for (int step = 0; step < 200; ++step) {
    run.step();
    for (int check = 0; check < 30; ++check) run.checkAnyToken();
  }
}

}  // namespace
}  // namespace lanyard::index
