#include "base/clock.hpp"
#include "support/catch.hpp"
#include "support/outages.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using mock::Action;

const Key theme{"alice", "blog", "theme"};
const RecordId blog{"alice", "blog"};

const std::string least_permissions =
    "~lanyard:* -@all +ping +info +role +wait +time +eval +evalsha +get +set +exists +unlink "
    "+pttl +persist +pexpireat +hget +hgetall +hset +hdel +hexists +xadd +xread +xrevrange +xtrim "
    "+zadd "
    "+zcount +zmscore +zrange +zrem +zremrangebyrank +zremrangebyscore";

/// Secrets in these tests all contain "hunter".
void checkRefused(const Options& options, ErrorCode code, std::string_view cause) {
  Observed observed;
  const Error error = Client::connect(observed.observing(options)).error();
  CAPTURE(error, observed.log());
  CHECK(error.code == code);
  CHECK(contains(error.message, cause));
  CHECK(contains(error.message, options.nodes.front().toString()));
  CHECK_FALSE(contains(error.message + observed.log(), "hunter"));
}

Options loggingIn(const std::string& url, const std::string& user, const std::string& password) {
  Options options = *Options::fromUrl(url);
  options.user = user;
  options.password = password;
  return options;
}

TEST_CASE("a wrong, missing or needless password is named") {
  const auto engine = GENERATE(from_range(engines()));
  const stack::StoreServer server({.engine = engine, .password = "hunter2 \r\n@"});
  checkRefused(loggingIn(server.url(), "", ""), ErrorCode::authentication, "needs a password");
  checkRefused(loggingIn(server.url(), "", "hunter3"), ErrorCode::authentication, "wrong");
  checkRefused(loggingIn(server.url(), "nobody", "hunter3"), ErrorCode::authentication, "wrong");
  CHECK(connect(loggingIn(server.url(), "", "hunter2 \r\n@")).set(theme, "dark").ok());

  const stack::StoreServer open(engine);
  checkRefused(loggingIn(open.url(), "", "hunter2"), ErrorCode::authentication, "has no password");
}

TEST_CASE("a server that echoes an unknown AUTH does not leak the password") {
  mock::Server server({.password = "hunter2"});
  server.inject({.command = "AUTH",
                 .times = mock::Fault::always,
                 .action = Action::error_reply,
                 .text = "ERR unknown command 'AUTH', with args beginning with: 'hunter2'"});
  checkRefused(impatient(server.url()), ErrorCode::store, "unknown command");
}

TEST_CASE("the least ACL suffices for every call") {
  stack::ReplicaSet set(1, {.engine = GENERATE(from_range(engines())),
                            .password = "hunter2",
                            .user = "app",
                            .permissions = least_permissions});
  const Client client = connect(loggingIn(set.url(), "app", "hunter2"));
  *client.set(theme, "dark", 1h);
  CHECK(*client.replace(theme, "light"));
  CHECK(*client.compareAndSet(theme, "light", "blue"));
  CHECK(*client.update(blog, Changes().expectRecord().set("font", "serif")));
  CHECK(*client.get(theme) == "blue");
  CHECK(*client.getAndTouch(theme, 2h) == "blue");
  CHECK(*client.touch(blog, permanent));
  CHECK(*client.timeToLive(blog) == permanent);
  CHECK(client.getRecord(blog)->size() == 2);
  CHECK(client.services("alice")->size() == 1);
  CHECK(*client.remove(theme));
  CHECK(*client.removeRecord(blog));
  *client.set(theme, "dark");
  CHECK(*client.removeUser("alice") == 1);
  const Stamp issued = *client.now();
  *client.revoke(Principal::user("alice"));
  CHECK(client.verify({.uid = "alice", .issued_at = issued})->verdict == Verdict::logged_out);
  CHECK(*connect(loggingIn(set.url(), "app", "hunter2")).isRevoked("alice", issued));
  const stack::TempFolder chunks;
  Options publishing = loggingIn(set.url(), "app", "hunter2");
  publishing.chunks = "file://" + chunks.path().string();
  CHECK(Publisher::connect(publishing)->publish().ok());
  CHECK(set.primary().call({"ACL", "LOG"}).frame().elements().empty());
}

TEST_CASE("an ACL that is too narrow is named") {
  const stack::StoreServer server(
      {.engine = GENERATE(from_range(engines())),
       .password = "hunter2",
       .user = "app",
       .permissions = least_permissions + GENERATE(" -info", " -hset")});
  checkRefused(loggingIn(server.url(), "app", "hunter2"), ErrorCode::authentication, "ACL");
}

TEST_CASE("an unsafe store is refused unless durability is memory") {
  const bool evicts = GENERATE(false, true);
  stack::StoreSettings settings{.engine = GENERATE(from_range(engines()))};
  settings.config = {evicts ? "maxmemory 64mb\nmaxmemory-policy allkeys-lru" : "appendonly no"};
  const stack::StoreServer server(settings);
  checkRefused(*Options::fromUrl(server.url()), ErrorCode::unsafe_store,
               evicts ? "noeviction" : "appendonly yes");
  CHECK(connect(server.url() + "?durability=memory").set(theme, "dark").ok());
}

TEST_CASE("a port that is closed, silent or not a store is named, in time") {
  mock::Server server;
  const Options options = impatient(server.url());
  const Instant start = Clock::now();
  SECTION("closed") {
    server.kill(0);
    checkRefused(options, ErrorCode::unavailable, "cannot connect");
  }
  SECTION("silent") {
    server.freeze(0);
    checkRefused(options, ErrorCode::unavailable, "did not answer");
  }
  SECTION("a web server") {
    server.inject({.times = mock::Fault::always,
                   .action = Action::raw_reply,
                   .text = "HTTP/1.1 400 Bad Request\r\n\r\n"});
    checkRefused(options, ErrorCode::protocol, "not Valkey or Redis");
  }
  SECTION("a wrong reply to INFO") {
    server.inject({.command = "INFO",
                   .times = mock::Fault::always,
                   .action = Action::raw_reply,
                   .text = GENERATE(":1\r\n", "$2\r\nhi\r\n")});
    checkRefused(options, ErrorCode::protocol, "INFO");
  }
  CHECK(Clock::now() - start < 4s);
}

TEST_CASE("a malformed or wrong-typed reply is an error that holds no value") {
  mock::Server server;
  Observed observed;
  const Client client = connect(observed.observing(impatient(server.url())));
  *client.set(theme, "dark");
  const std::string reply =
      GENERATE("hunter2\r\n", "$2\r\nhunter2\r\n", ":7\r\n", "*1\r\n$7\r\nhunter2\r\n");
  CAPTURE(reply);
  server.inject({.command = "HGET",
                 .times = mock::Fault::always,
                 .action = Action::raw_reply,
                 .text = reply});
  const Error error = client.get(theme).error();
  CAPTURE(error);
  CHECK(error.code == ErrorCode::protocol);
  server.clearFaults();
  REQUIRE(settles(client, 1));
  CHECK(*client.get(theme) == "dark");
  CHECK_FALSE(contains(error.message + observed.log(), "hunter"));
}

TEST_CASE("a write whose reply makes no sense may have been applied") {
  mock::Server server;
  const Client client = connect(impatient(server.url()));
  server.inject({.containing = "hunter2", .action = Action::raw_reply, .text = "*0\r\n"});
  const Error error = client.set(theme, "hunter2").error();
  CHECK(error.code == ErrorCode::protocol);
  CHECK(error.outcome == Outcome::unknown);
  CHECK_FALSE(contains(error.message, "hunter"));
}

}  // namespace
}  // namespace lanyard::test
