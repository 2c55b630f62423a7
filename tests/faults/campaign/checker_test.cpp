#include "faults/campaign/checker.hpp"

#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"

namespace lanyard::campaign {
namespace {

using enum Action;
using enum Answer;

constexpr Time max_staleness{100};

Call at(int start, int end, Action action, Answer answer, std::string value = {},
        std::string expected = {}) {
  return {0,         action, "alice",          Time(start),
          Time(end), answer, std::move(value), std::move(expected)};
}

Call stamped(unsigned client, int time, Action action, Answer answer, std::int64_t stamp) {
  return {client, action, "alice", Time(time), Time(time + 1), answer, {}, {}, stamp};
}

std::string verdict(const std::vector<Call>& calls) {
  std::string names;
  for (const Violation& violation : check(calls, max_staleness))
    names += toString(violation.breach);
  return names.empty() ? "clean" : names;
}

TEST_CASE("The checker lets overlapping calls take effect in either order") {
  const std::string seen = GENERATE("a", "b");
  CHECK(verdict({at(1, 4, set, yes, "a"), at(2, 3, set, yes, "b"), at(5, 6, get, yes, seen)}) ==
        "clean");
  CHECK(verdict({at(1, 2, set, yes, "a"), at(3, 9, set, yes, "b"), at(5, 6, get, yes, seen)}) ==
        "clean");
  CHECK(verdict({at(1, 2, set, yes, "a"), at(3, 9, Action::remove, yes), at(5, 6, get, no)}) ==
        "clean");
}

TEST_CASE("The checker lets a write of unknown outcome take effect late, or never") {
  const std::string seen = GENERATE("a", "b");
  CHECK(verdict({at(1, 2, set, unknown, "a"), at(3, 4, set, yes, "b"), at(5, 6, get, yes, seen)}) ==
        "clean");
  CHECK(verdict({at(1, 2, Action::remove, unknown), at(3, 4, set, yes, "a"), at(5, 6, get, no)}) ==
        "clean");
}

TEST_CASE("The checker finds a lost write") {
  const Call first = at(1, 2, set, yes, "a");
  CHECK(verdict({first, at(3, 4, get, no)}) == "lost-write");
  CHECK(verdict({first, at(3, 4, replace, no, "b")}) == "lost-write");
  CHECK(verdict({first, at(3, 4, Action::remove, no)}) == "lost-write");
  CHECK(verdict({first, at(3, 4, Action::remove, not_applied), at(5, 6, get, no)}) == "lost-write");
  CHECK(verdict({first, at(3, 4, set, yes, "b"), at(5, 6, get, yes, "a")}) == "lost-write");
  CHECK(verdict({first, at(3, 6, compare_and_set, yes, "b", "a"),
                 at(4, 5, compare_and_set, yes, "c", "a")}) == "lost-write");
  // The write that ended last is not the one that proves the loss.
  CHECK(verdict({first, at(0, 5, set, yes, "c"), at(3, 4, set, yes, "b"),
                 at(6, 7, get, yes, "a")}) == "lost-write");
}

TEST_CASE("The checker finds a write that was applied twice") {
  const Call first = at(1, 2, set, yes, "a");
  const Call declined = at(3, 6, compare_and_set, no, "b", "a");
  CHECK(verdict({first, declined, at(7, 8, get, yes, "b")}) == "applied-twice");
  CHECK(verdict({first, declined, at(4, 5, compare_and_set, yes, "c", "b")}) == "applied-twice");
}

TEST_CASE("The checker lets a read see a write in flight that a failover then undoes") {
  const Call first = at(1, 2, set, yes, "a");
  CHECK(verdict({first, at(3, 9, compare_and_set, no, "b", "a"), at(4, 5, get, yes, "b"),
                 at(6, 7, compare_and_set, yes, "c", "a")}) == "clean");
  CHECK(verdict({first, at(3, 9, Action::remove, no), at(4, 5, get, no),
                 at(6, 7, Action::remove, yes)}) == "clean");
}

TEST_CASE("The checker finds a removed value that came back") {
  const Call first = at(1, 2, set, yes, "a");
  const Call removal = at(3, 4, GENERATE(Action::remove, remove_record), yes);
  CHECK(verdict({first, removal, at(5, 6, get, yes, "a")}) == "removed-came-back");
  CHECK(verdict({first, removal, at(5, 6, replace, yes, "b")}) == "removed-came-back");
  CHECK(verdict({first, removal, at(5, 6, set, yes, "b"), at(7, 8, replace, yes, "c")}) == "clean");
}

TEST_CASE("The checker finds a foreign value") {
  Call other_user = at(1, 2, set, yes, "a");
  other_user.uid = "bob";
  CHECK(verdict({other_user, at(3, 4, get, yes, "a")}) == "foreign-value");
  CHECK(verdict({other_user, at(3, 4, Action::remove, yes)}) == "foreign-value");
  CHECK(verdict({at(1, 2, get, yes, "a"), at(3, 4, set, yes, "a")}) == "foreign-value");
  CHECK(verdict({stamped(0, 1, is_revoked, yes, 7)}) == "foreign-value");
}

TEST_CASE("The checker finds a write that is visible though said to be not applied") {
  CHECK(verdict({at(1, 2, set, not_applied, "a"), at(3, 4, get, yes, "a")}) ==
        "unapplied-write-visible");
}

TEST_CASE("The checker finds a revoked token that is valid past the bound") {
  const Call revocation = stamped(0, 10, Action::revoke, yes, 7);
  CHECK(verdict({revocation, stamped(1, 112, is_revoked, no, 7)}) == "revoked-token-valid");
  CHECK(verdict({revocation, stamped(0, 12, is_revoked, no, 7)}) == "revoked-token-valid");
  CHECK(verdict({revocation, stamped(1, 111, is_revoked, no, 7)}) == "clean");
  CHECK(verdict({revocation, stamped(1, 112, is_revoked, no, 8)}) == "clean");
  CHECK(verdict({revocation, stamped(1, 112, is_revoked, stale, 7)}) == "clean");
  CHECK(verdict({revocation, stamped(1, 112, is_revoked, yes, 7)}) == "clean");
  CHECK(verdict({stamped(0, 10, Action::revoke, unknown, 7), stamped(1, 112, is_revoked, no, 7)}) ==
        "clean");
}

TEST_CASE("A trend ignores the warm-up and a spike, and shows a leak") {
  std::vector<Usage> steady(40, Usage{50'000'000, 60});
  std::fill_n(steady.begin(), 10, Usage{1'000'000, 5});
  steady.back() = {90'000'000, 200};
  CHECK(Trend::of(steady).memoryIsFlat());
  CHECK(Trend::of(steady).descriptorsAreFlat());

  std::vector<Usage> leaking;
  for (std::size_t step = 0; step < 40; ++step) leaking.push_back({step * 200'000, step});
  CHECK_FALSE(Trend::of(leaking).memoryIsFlat());
  CHECK_FALSE(Trend::of(leaking).descriptorsAreFlat());
}

TEST_CASE("A history is read back as written, and refused if cut short") {
  const Call call{2, compare_and_set, "alice", Time(1), Time(2), unknown, "b", "", 7, "a \"b\" c"};
  std::ostringstream written;
  written << call << '\n' << Usage{3, 4} << '\n';
  const History history = History::parse(written.str());
  std::ostringstream rewritten;
  rewritten << history.calls.at(0) << '\n' << history.usage.at(0) << '\n';
  CHECK(rewritten.str() == written.str());
  CHECK_THROWS(History::parse(written.str().substr(0, 20)));
}

}  // namespace
}  // namespace lanyard::campaign
