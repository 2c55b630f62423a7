#include "journal/cursor.hpp"

#include <algorithm>
#include <deque>
#include <random>
#include <set>

#include "journal/subject.hpp"
#include "support/catch.hpp"

namespace lanyard::journal {
namespace {

/// A log that is trimmed, loses entries and reuses their ids, and a reader that follows it.
class Model {
 public:
  explicit Model(unsigned seed) : random_(seed) { cursor_.rewind(Stamp()); }

  void disturb() {
    const auto choice = random_() % 10;
    if (choice < 5) append();
    if (choice == 5 && !log_.empty()) log_.pop_front();
    if (choice == 6 && !log_.empty()) log_.erase(log_.begin() + pick(log_.size()));
    if (choice == 7) rollBack();
    if (choice == 8) readOne();
  }

  /// The reader catches up. It must then have seen each entry after the gap that it admits to.
  void prove() {
    const Position tail = history_.empty() ? Position() : history_.back();
    if (!cursor_.fits(tail, Stamp(clock_ + 1))) cursor_.rewind(Stamp());
    for (int reads = 0; !cursor_.reached(tail); ++reads) {
      REQUIRE(reads < 100'000);
      if (!readOne()) cursor_.skipMissing(tail);
    }
    REQUIRE(std::ranges::all_of(history_, [&](const Position& entry) {
      return entry.id.stamp <= cursor_.gapUntil() || seen_.contains(entry.link);
    }));
  }

 private:
  struct Entry {
    Position previous;
    Position position;
  };

  std::ptrdiff_t pick(std::size_t size) { return static_cast<std::ptrdiff_t>(random_() % size); }

  void append() {
    clock_ += 1 + pick(3);
    for (std::uint64_t sequence = 0, parts = 1 + random_() % 2; sequence < parts; ++sequence) {
      const Position position{{Stamp(clock_), sequence}, std::to_string(++links_)};
      log_.push_back({history_.empty() ? Position() : history_.back(), position});
      history_.push_back(position);
    }
  }

  void rollBack() {
    for (auto lost = pick(4); lost > 0 && !history_.empty(); --lost) {
      if (!log_.empty() && log_.back().position == history_.back()) log_.pop_back();
      history_.pop_back();
    }
    clock_ = history_.empty() ? 0 : history_.back().id.stamp.micros();
  }

  bool readOne() {
    const auto next = std::ranges::find_if(
        log_, [&](const Entry& entry) { return entry.position.id > cursor_.id(); });
    if (next == log_.end()) return false;
    seen_.insert(next->position.link);
    if (!cursor_.advance(next->previous, next->position)) cursor_.rewind(Stamp());
    return true;
  }

  std::mt19937 random_;
  std::vector<Position> history_;  // What the log would hold if nothing were trimmed or deleted.
  std::deque<Entry> log_;
  std::int64_t clock_ = 0;
  int links_ = 0;
  Cursor cursor_;
  std::set<std::string> seen_;
};

TEST_CASE("Cursor never vouches for a span in which it missed an entry") {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    Model model(seed);
    for (int step = 1; step <= 60; ++step) {
      model.disturb();
      if (step % 10 == 0) model.prove();
    }
  }
}

TEST_CASE("Cursor admits to a gap only where there is one") {
  const auto entry = [](int stamp, const char* link) { return Position{{Stamp(stamp), 0}, link}; };
  Cursor cursor;
  cursor.rewind(Stamp(5));
  CHECK(cursor.advance(entry(3, "a"), entry(10, "b")));
  CHECK(cursor.advance(entry(10, "b"), entry(20, "c")));
  CHECK(cursor.gapUntil() == Stamp(5));
  CHECK(cursor.advance(entry(30, "d"), entry(40, "e")));
  CHECK(cursor.gapUntil() == Stamp(30));
  CHECK_FALSE(cursor.fits(entry(40, "renumbered"), Stamp(50)));
  CHECK_FALSE(cursor.advance(entry(40, "renumbered"), entry(50, "f")));
}

TEST_CASE("a Subject is packed in its stored format, and unpacked only if whole") {
  const std::string id(300, '\0');
  std::string packed;
  pack({Scope::session, Effect::refresh_claims, id}, packed);
  CHECK(packed == "\x2e\x01sr" + id);
  std::string_view rest = packed;
  const Subject subject = unpack(rest).value();
  CHECK(subject.scope == Scope::session);
  CHECK(subject.effect == Effect::refresh_claims);
  CHECK(subject.id == id);
  CHECK(rest.empty());
  for (std::size_t size = 0; size < packed.size(); ++size) {
    rest = std::string_view(packed).substr(0, size);
    REQUIRE_FALSE(unpack(rest));
  }
  packed[2] = 'x';
  rest = packed;
  CHECK_FALSE(unpack(rest));
}

TEST_CASE("a Position is read from its stored form") {
  CHECK((Position::parse("12-3/ab") == Position{{Stamp(12), 3}, "ab"}));
  CHECK((Position::parse("0-0/") == Position()));
  CHECK(EntryId{Stamp(12), 3}.toString() == "12-3");
  for (const char* text : {"", "12-3", "12/a", "-3/a", "12-/a", "1x-3/a"}) {
    CHECK_FALSE(Position::parse(text));
  }
}

}  // namespace
}  // namespace lanyard::journal
