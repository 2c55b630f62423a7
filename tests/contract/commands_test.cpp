#include "contract/twins.hpp"

namespace lanyard::test {
namespace {

TEST_CASE("connection commands") {
  Twins twins(GENERATE(from_range(engines())));
  twins.compareLines(R"(
    PING
    ping hello
    PING a b
    ECHO hello
    ECHO
    NOSUCHCOMMAND a
    AUTH secret
    AUTH default anything
    AUTH nobody anything
    CLIENT SETNAME lanyard
    CLIENT SETNAME
    CLIENT NOSUCHTHING
    ROLE
    WAIT 0 0
    WAIT 1 10
    WAIT 1 -1
    WAIT x 0
    SET key zero
    SELECT 15
    GET key
    SET key fifteen
    DBSIZE
    SELECT 16
    SELECT -1
    SELECT 0
    GET key
    FLUSHALL sideways
    FLUSHALL
    SELECT 15
    DBSIZE)");
  twins.compare({"CLIENT", "SETNAME", "two words"});
  twins.compare({"QUIT"});
}

TEST_CASE("passwords") {
  Twins twins(GENERATE(from_range(engines())), GENERATE("", "app"), "secret");
  twins.compareLines(R"(
    PING
    GET key
    EVAL return 0
    AUTH wrong
    AUTH app wrong
    AUTH nobody secret
    AUTH a b c
    GET key
    AUTH secret
    AUTH default secret
    GET key
    AUTH app secret
    GET key
    AUTH wrong
    GET key)");
}

TEST_CASE("strings, expiry and patterns") {
  Twins twins(GENERATE(from_range(engines())));
  twins.compareLines(R"(
    SET once first NX GET PXAT 9000000000000
    SET once second NX GET
    SET once third XX KEEPTTL
    PEXPIRETIME once
    PEXPIREAT once 8000000000000 GT
    PEXPIREAT once 8000000000000 LT
    PEXPIRE once 1000000 NX
    PERSIST once
    PTTL once
    PTTL missing
    PEXPIRE once 9223372036854775807
    SET once v EX 9223372036854775807
    SET once v PX 0
    SET once v PX 010
    SET once v PX
    SET once v PX 10 EX 10
    SET once v NX XX
    SET past v PXAT 1
    GET past
    SET brief v PX 1
    WAIT 1 10
    GET brief
    PEXPIRE once 0
    EXISTS once
    SET a{b}:1 v
    SET a*c v
    SET abc v
    KEYS *
    KEYS a?c
    KEYS a\*c
    KEYS a[^b]*
    KEYS *[0-9]
    KEYS [c-a]*c*
    KEYS *b*b*
    KEYS a[)");
  const std::string binary("a\0\r\n\xff", 5);
  twins.compare({"SET", binary, binary});
  twins.compare({"GET", binary});
  twins.compare({"KEYS", "a????"});
  twins.compare({"SET", "", std::string(3'000'000, 'x')});
  twins.compare({"GET", ""});
}

TEST_CASE("scores keep their digits") {
  Twins twins(GENERATE(from_range(engines())));
  twins.compareLines(R"(
    ZADD set 1798877721647129 stamp 4503599627370497 wide -inf low +inf high 1.5 half 1e3 kilo
    ZRANGE set 0 -1 WITHSCORES
    ZADD set CH GT 1798877721647130 stamp 1 half
    ZMSCORE set stamp half missing
    ZRANGE set (1798877721647129 (inf BYSCORE WITHSCORES LIMIT 0 1
    ZCOUNT set (-inf (1798877721647130
    ZADD set nan member
    ZADD set 1e999 member
    ZRANGE set -9223372036854775807 9223372036854775807)");
}

TEST_CASE("streams take 64-bit ids, block, and trim in whole blocks") {
  Twins twins(GENERATE(from_range(engines())));
  twins.compareLines(R"(
    XADD wide 1798877721647129-18446744073709551615 field value
    XADD wide 18446744073709551615-0 field value
    XADD wide * field value
    XADD wide 18446744073709551616-0 field value
    XRANGE wide (1798877721647129-18446744073709551615 +
    XREAD BLOCK 10 STREAMS wide $
    XREAD COUNT 1 BLOCK 0 STREAMS wide missing 0 0
    XREAD STREAMS wide missing 0
    XREAD BLOCK -1 STREAMS wide 0)");
  twins.compare({"EVAL", "for i = 1, 10650 do redis.call('XADD', 'log', i, 'f', 'v') end", "0"});
  twins.compareLines(R"(
    XTRIM log MINID ~ 100
    XTRIM log MINID ~ 150
    XDEL log 150 200
    XTRIM log MINID ~ 400 LIMIT 97
    XTRIM log MINID ~ 400 LIMIT 98
    XTRIM log MINID = 250
    XTRIM log MINID 300 LIMIT 10
    XTRIM log MINID ~ 20000
    XLEN log
    XTRIM log MINID ~ 20000 LIMIT 0
    TYPE log
    XADD log 10650 f v)");
}

TEST_CASE("scripts convert values, fail and are confined alike") {
  Twins twins(GENERATE(from_range(engines())));
  const std::string_view scripts = R"lua(
    return {KEYS, ARGV, #KEYS, _VERSION}
    return {1, 2.9, -2.9, 2^53 + 1, 'text', true, false, {1, {2}}, nil, 'unreached'}
    return nil
    return {field = 1}
    return {ok = 'FINE'}
    return {err = 'MINE reason'}
    return {{ok = 'FINE'}, {err = 'MINE reason'}, {err = 5}, function() end}
    return redis.status_reply('FINE')
    return redis.error_reply('MINE reason')
    return redis.error_reply('-MINE reason')
    return redis.error_reply('word')
    return tostring(1798877721647129) .. string.format(' %.0f', 1798877721647129)
    return {redis.call('ECHO', 1798877721647129), redis.call('ECHO', 2^53), redis.call('ECHO', -0.5)}
    return {redis.call('SET', KEYS[1], 'a\0b').ok, redis.call('GET', KEYS[1])}
    return {type(redis.call('GET', 'missing')), type(redis.call('DBSIZE')), #redis.call('TIME')}
    return {redis.call('HMGET', 'missing', 'a', 'b'), redis.call('XREAD', 'STREAMS', 'missing', 0)}
    return redis.call('HGET', KEYS[1], 'field')
    return redis.pcall('HGET', KEYS[1], 'field')
    return redis.pcall('HGET', KEYS[1], 'field').err:match('%u+')
    local ok, why = pcall(redis.call, 'HGET', KEYS[1], 'field') return {ok, type(why)}
    return {pcall(function() return 1, 2 end)}
    redis.call('SET', 'before', 'stays') error('failure')
    return redis.call('GET', 'before')
    error({err = 'MINE reason'})
    redis.call()
    redis.call('NOSUCHCOMMAND')
    redis.call('GET')
    redis.call('GET', {})
    redis.call('SET', 'key', false)
    redis.call('EVAL', 'return 1', 0)
    redis.call('SELECT', 1) return redis.call('GET', 'before')
    return redis.call('GET', 'before')
    return #{unpack({string.byte(('x'):rep(7000), 1, -1)})}
    local many = {} for i = 1, 8000 do many[i] = i end return unpack(many)
    local list = {3, 1, 2} table.sort(list) return {table.concat(list, ','), math.floor(2.5)}
    redis.call('SET', 'brief', 'v', 'PX', 1) for _ = 1, 2e6 do end return redis.call('GET', 'brief')
    this is not Lua
    leak = 1
    return undefined
    redis = nil
    redis.call = nil
    string.rep = nil
    rawset(_G, 'leak', 1)
    setmetatable(_G, nil)
    return os.time()
    return type(io)
    return type(require)
    return type(dofile))lua";
  for (const auto script : split(trim(scripts), '\n')) {
    twins.compare({"EVAL", std::string(script), "1", "key", "first", ""});
  }
}

TEST_CASE("a script's first line sets its flags") {
  Twins twins(GENERATE(from_range(engines())));
  for (const std::string shebang :
       {"#!lua", "#!lua flags=", "#!lua flags=allow-oom", "#!lua flags=no-writes,allow-oom",
        "#!lua flags=nonsense", "#!lua name=x", "#!python"}) {
    twins.compare({"EVAL", shebang + "\nreturn redis.call('EXISTS', 'key')", "0"});
    twins.compare({"EVAL", shebang + "\nreturn redis.call('SET', 'key', 'v')", "0"});
    twins.compare({"EVAL", shebang + "\nreturn redis.pcall('DEL', 'key')", "0"});
  }
}

TEST_CASE("the script cache") {
  Twins twins(GENERATE(from_range(engines())));
  const std::string script = "#!lua flags=no-writes\nreturn ARGV[1]";
  const std::string digest = twins.compare({"SCRIPT", "LOAD", script}).text();
  const stack::Command call{"EVALSHA", digest, "0", "answer"};
  CHECK(twins.compare(call).text() == "answer");
  twins.compare({"EVALSHA", digest, "2", "key"});
  twins.compare({"EVALSHA", digest, "-1"});
  twins.compare({"SCRIPT", "EXISTS", digest, "missing"});
  twins.compare({"SCRIPT", "LOAD", "not Lua"});
  twins.compare({"SCRIPT", "FLUSH"});
  CHECK(twins.compare(call).frame().errorWord() == "NOSCRIPT");
  twins.compare({"EVAL", script, "0"});
  CHECK(twins.compare(call).text() == "answer");
}

}  // namespace
}  // namespace lanyard::test
