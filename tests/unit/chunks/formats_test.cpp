#include <algorithm>
#include <vector>

#include "chunks/envelope.hpp"
#include "chunks/key.hpp"
#include "chunks/window.hpp"
#include "stack/files.hpp"
#include "support/catch.hpp"

namespace lanyard::chunks {
namespace {

using namespace std::chrono_literals;
using index::Entry;
using test::contains;

constexpr index::DigestKey key{0x0706050403020100, 0x0f0e0d0c0b0a0908};
constexpr Stamp window{1'706'743'800'000'000};

std::string golden(const std::string& name) {
  return stack::readFile(LANYARD_SOURCE_DIR "/tests/unit/chunks/golden/" + name);
}

std::vector<Entry> goldenEntries() {
  const index::Digester digest(key);
  std::vector entries{
      Entry::of(digest("alice"), Scope::user, Effect::log_out, window),
      Entry::of(digest("alice"), Scope::user, Effect::log_out, window.time() + 5us),
      Entry::of(digest("acme"), Scope::group, Effect::refresh_claims, window.time() + 1s),
      Entry::of(digest("phone"), Scope::session, Effect::log_out, window.time() + 30min - 1us)};
  std::sort(entries.begin(), entries.end());
  return entries;
}

/// Why it is refused with that word changed and the checksum right.
template <typename Object>
std::string refusalOf(std::string bytes, std::size_t offset, std::uint64_t word) {
  setWord(bytes, offset / word_bytes, word);
  seal(bytes, Object::magic);
  return Object::decode(bytes).error().message;
}

template <typename Object>
void checkDamageIsNoticed(const std::string& whole) {
  REQUIRE(Object::decode(whole).ok());
  CHECK_FALSE(Object::decode(whole + '\0').ok());
  for (std::size_t at = 0; at < whole.size(); ++at) {
    CAPTURE(at);
    REQUIRE_FALSE(Object::decode(whole.substr(0, at)).ok());
    for (unsigned bit = 0; bit < 8; ++bit) {
      std::string flipped = whole;
      flipped[at] = static_cast<char>(flipped[at] ^ (1 << bit));
      REQUIRE_FALSE(Object::decode(flipped).ok());
    }
  }
}

TEST_CASE("a chunk is written as its golden file, however it grew") {
  const std::string bytes = golden(chunkName(window));
  const auto entries = goldenEntries();
  const std::span all(entries);
  const Chunk empty(window, fingerprintOf(key), 0x1122);
  CHECK(empty.with(all).bytes() == bytes);
  CHECK(empty.with(all.last(3)).with(all.first(2)).with(all).bytes() == bytes);
  CHECK(Chunk::decode(empty.bytes())->entries().empty());

  const Chunk read = *Chunk::decode(bytes);
  CHECK(read.window() == window);
  CHECK(std::ranges::equal(read.entries(), entries));
}

TEST_CASE("head is written and read as its golden file") {
  const auto until = window.time() + 30min;
  const Head head{.key = key,
                  .origin = 0x3344,
                  .edition = 0x5566,
                  .complete_after = until - 12h,
                  .complete_until = until,
                  .position = {{until - 1us, 2}, "abcdefghijk"},
                  .chunks = {{window, {0x1122, 4}}}};
  CHECK(head.encode() == golden("head"));
  CHECK(Head::decode(golden("head"))->encode() == golden("head"));
}

TEST_CASE("an object is refused with any bit flipped, or cut anywhere") {
  checkDamageIsNoticed<Chunk>(golden(chunkName(window)));
  checkDamageIsNoticed<Head>(golden("head"));
  CHECK_FALSE(Chunk::decode(golden("head")).ok());
}

TEST_CASE("a right checksum does not excuse wrong contents") {
  const std::string chunk = golden(chunkName(window));
  const auto start = static_cast<std::uint64_t>(window.micros());
  CHECK(contains(refusalOf<Chunk>(chunk, 24, start + 1), "half hour"));
  CHECK(contains(refusalOf<Chunk>(chunk, 32, 1), "half hour"));
  CHECK(contains(refusalOf<Chunk>(chunk, 56, 5), "count"));
  CHECK(contains(refusalOf<Chunk>(chunk, 56, (1ULL << 60U) + 4), "count"));
  CHECK(contains(refusalOf<Chunk>(chunk, 64, ~0ULL), "order"));
  CHECK(contains(refusalOf<Chunk>(chunk, 72, start - 1), "another window"));
  CHECK(contains(refusalOf<Chunk>(chunk, 72, start + 1'800'000'000), "another window"));
  CHECK(contains(refusalOf<Chunk>(chunk, 72, start | 0x30ULL << 56U), "kind"));

  const std::string head = golden("head");
  CHECK(contains(refusalOf<Head>(head, 64, 0), "stamps"));
  CHECK(contains(refusalOf<Head>(head, 72, ~0ULL), "stamps"));
  CHECK(contains(refusalOf<Head>(head, 88, ~0ULL), "counts"));
  CHECK(contains(refusalOf<Head>(head, 96, (1ULL << 61U) + 1), "counts"));
  CHECK(contains(refusalOf<Head>(head, 104, start + 1), "list"));
  CHECK(contains(refusalOf<Head>(head, 120, Chunk::most_records + 1), "list"));
}

TEST_CASE("only a window's exact name is taken for a chunk's") {
  CHECK(chunkName(window) == "20240131T2330Z.chunk");
  CHECK((windowNamed("20240131T2330Z.chunk") == window));
  for (const char* name : {"", "head", "20240131T2331Z.chunk", "20240231T2330Z.chunk",
                           "20240131T2330Z.chunk.bak", "19600131T2330Z.chunk"}) {
    CHECK_FALSE(windowNamed(name).has_value());
  }
}

}  // namespace
}  // namespace lanyard::chunks
