#include <map>
#include <random>

#include "contract/twins.hpp"

namespace lanyard::test {
namespace {

/// `a|b` is a choice, a trailing `?` makes a word optional, `,` joins words, and `%name` stands
/// for a choice from `kinds`.
constexpr std::string_view forms = R"(
  SET %string %name NX|XX? GET? PXAT,%time|KEEPTTL?
  GET %string
  DEL|UNLINK %key
  EXISTS %key %key %key?
  TYPE|PERSIST|PEXPIRETIME %key
  PEXPIREAT %key %time NX|XX|GT|LT? XX|GT|LT?
  KEYS *|s*|?ash|[s-z]e*
  HSET %hash %name %name %name,%name?
  HSETNX %hash %name %name
  HGET|HEXISTS %hash %name
  HMGET|HDEL %hash %name %name?
  HGETALL|HLEN %hash
  ZADD %set NX|XX|GT|LT? CH|GT? %score %name %score,%name?
  ZADD %set %score %name %score %name %score %name
  ZSCORE %set %name
  ZMSCORE|ZREM %set %name %name?
  ZCARD %set
  ZCOUNT|ZREMRANGEBYSCORE %set %bound %bound
  ZREMRANGEBYRANK %set %index %index
  ZRANGE %set %index %index REV? WITHSCORES?
  ZRANGE %set %bound %bound BYSCORE REV? LIMIT,%index,%index? WITHSCORES?
  XADD %stream %id %name %name %name,%name?
  XADD %stream %id %name %name
  XLEN %stream
  XDEL %stream %id %id?
  XRANGE|XREVRANGE %stream %edge %edge COUNT,%index?
  XREAD COUNT,%index? STREAMS %stream,%id|%stream,$|%stream,%stream,%id,%id
  XTRIM %stream MINID =? %id)";

const std::map<std::string_view, std::string_view> kinds{
    {"%key", "string|hash|set|stream|other"},
    {"%string", "string|string|string|%key"},
    {"%hash", "hash|hash|hash|%key"},
    {"%set", "set|set|set|%key"},
    {"%stream", "stream|stream|stream|%key"},
    {"%name", "a|b|c|d|e|f|10|9|\xff|"},
    {"%time", "8000000000000|8000000000001|9000000000000|9000000000000|1|soon"},
    {"%score", "0|1|1|2|-3|2.5|1798877721647129|1798877721647130|inf|+inf|-inf|1e2|high"},
    {"%bound", "%score|%score|-inf|+inf|(1|(2|(1798877721647129|(-inf|(inf"},
    {"%index", "0|0|1|2|3|100|-1|-1|-2|-100|1.5"},
    {"%id", "0|0-1|1|1-1|1-2|2-0|3-5|4|5-1|6|7-18446744073709551615|8|9-9|x"},
    {"%edge", "%id|%id|-|+|(1-1|(4|(8-0|(0-0"}};

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  stack::Command next() {
    stack::Command command;
    for (auto word : split(trim(pick(trim(forms), '\n')), ' ')) {
      if (word.ends_with('?')) {
        if (random_() % 2 == 0) continue;
        word.remove_suffix(1);
      }
      expand(word, command);
    }
    return command;
  }

  bool oneIn(unsigned count) { return random_() % count == 0; }

 private:
  std::string_view pick(std::string_view choices, char separator) {
    const auto all = split(choices, separator);
    return all[random_() % all.size()];
  }

  void expand(std::string_view choices, stack::Command& command) {
    for (const auto word : split(pick(choices, '|'), ',')) {
      if (word.starts_with('%')) {
        expand(kinds.at(word), command);
      } else {
        command.emplace_back(word);
      }
    }
  }

  std::mt19937 random_;
};

TEST_CASE("random commands get the same replies, sent directly or by a script") {
  Twins twins(GENERATE(from_range(engines())));
  const unsigned seed = GENERATE(1U, 2U);
  CAPTURE(seed);
  Generator generator(seed);
  constexpr int steps = 8000;
  int errors = 0;
  for (int step = 0; step < steps; ++step) {
    CAPTURE(step);
    if (generator.oneIn(300)) twins.compare({"FLUSHALL"});
    stack::Command command = generator.next();
    const bool ordered = command[0] != "KEYS" && command[0] != "HGETALL";
    if (ordered && generator.oneIn(4)) {
      command.insert(command.begin(), {"EVAL", "return redis.call(unpack(ARGV))", "0"});
    }
    if (twins.compare(command).frame().is(resp::Type::error)) ++errors;
  }
  // Agreeing only on errors would prove little.
  CHECK(errors < steps / 2);
}

}  // namespace
}  // namespace lanyard::test
