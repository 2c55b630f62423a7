#include "site.hpp"
#include "stack/mariadb_server.hpp"

namespace lanyard::test {
namespace {

Options impatient(Options options) {
  options.max_staleness = 1s;
  options.timeout = 500ms;
  return options;
}

bool isStale(const Client& client, Stamp issued) {
  return codeOf(client.isRevoked("innocent", issued)) == ErrorCode::stale;
}

/// The ids after which the log has been read.
std::vector<std::string> logReads(const mock::Server& store) {
  std::vector<std::string> ids;
  for (const auto& request : store.requests()) {
    if (request.words.front() == "XREAD") ids.push_back(request.words.back());
  }
  return ids;
}

/// Whether no request comes for a while, once those under way have.
template <typename Server>
bool fallsSilent(Server& server, const std::function<bool()>& heard) {
  return eventually([&] {
    server.clearRequests();
    return !eventually(heard, 400ms);
  });
}

TEST_CASE("a client with only chunks answers from them, and refuses what needs more") {
  Site site;
  const stack::TempFolder folder;
  Options publishing = site.withStore();
  Options reading = site.gateway();
  if (GENERATE(false, true)) {
    publishing.chunks = reading.chunks = "file://" + folder.path().string();
    for (Options* options : {&publishing, &reading}) {
      options->s3_endpoint = options->s3_region = "";
      options->s3_credentials = nullptr;
    }
  }
  site.revoke();
  Publisher publisher = *Publisher::connect(publishing);
  *publisher.publish();
  publisher.start();
  Client client = connect(reading);
  CHECK(site.isCompleteIn(client));
  for (const std::size_t count : {1U, 10'000U}) {
    site.revoke(count);
    CHECK(eventually([&] { return site.isCompleteIn(client); }));
  }

  CHECK(codeOf(client.get({"alice", "blog", "theme"})) == ErrorCode::invalid_option);
  CHECK(codeOf(client.revoke(Principal::user("alice"))) == ErrorCode::invalid_option);
  Promise<Stamp> stamp;
  client.asyncNow(stamp.callback());
  CHECK(codeOf(stamp.get()) == ErrorCode::invalid_option);
  CHECK(client.stats().topology_refreshes == 0);

  client.close();
  CHECK(isStale(client, site.issued));
  Promise<void> written;
  client.asyncSet({"alice", "blog", "theme"}, "dark", written.callback());
  CHECK_FALSE(written.get().ok());
}

TEST_CASE("an idle poll is one conditional GET, and a busy one fetches only what grew") {
  Site site;
  Publisher publisher = site.publisher();
  site.revoke();
  site.store.advanceClock(30min);
  site.revoke();
  *publisher.publish();
  Options options = site.withStore();
  options.follow = Follow::chunks;
  const Client client = connect(options);

  site.s3.clearRequests();
  const auto started = std::chrono::steady_clock::now();
  REQUIRE(eventually([&] { return site.s3.requests().size() >= 20; }));
  const auto polls = site.s3.requests();
  CHECK(std::ssize(polls) <= (std::chrono::steady_clock::now() - started) / 15ms + 2);
  for (const auto& request : polls) {
    CHECK((request.method == "GET" && request.key == Site::head_key && request.status == 304));
  }

  site.revoke();
  *publisher.publish();
  REQUIRE(eventually([&] { return site.isCompleteIn(client); }));
  CHECK(std::ranges::count_if(site.s3.requests(), [](const auto& request) {
          return request.method == "GET" && request.key.ends_with(".chunk") &&
                 request.status == 200;
        }) == 1);
}

TEST_CASE("a client with a store reads only the log that the chunks lack") {
  Site site;
  site.revoke();
  const Stamp published = site.revoke();
  *site.publisher().publish();
  site.revoke();
  site.store.clearRequests();
  const Client client = connect(site.withStore());
  CHECK(site.isCompleteIn(client));
  CHECK(logReads(site.store).at(0) == std::to_string(published.micros()) + "-0");

  site.s3.clearRequests();
  site.revoke();
  CHECK(eventually([&] { return site.isCompleteIn(client); }));
  CHECK(site.s3.requests().empty());
}

TEST_CASE("a start with damaged chunks loads from the journal, or fails", "[L5]") {
  Site site;
  Publisher publisher = site.publisher();
  site.revoke();
  *publisher.publish();
  const std::string older_chunk = site.s3.object(site.chunkKey()).value();
  site.revoke(2);
  *publisher.publish();
  const auto checkStart = [&](const std::string& key) {
    CHECK(contains(Client::connect(site.gateway()).error().message, key));
    for (const Follow follow : {Follow::journal, Follow::chunks}) {
      Observed observed;
      Options options = observed.observing(site.withStore());
      options.follow = follow;
      CHECK(site.isCompleteIn(connect(options)));
      CHECK(contains(observed.log(), key));
    }
  };

  for (const std::string& key : {site.chunkKey(), std::string(Site::head_key)}) {
    const std::string whole = site.s3.object(key).value();
    for (const Harm how : {Harm::removed, Harm::emptied, Harm::cut, Harm::flipped}) {
      harm(site.s3, key, how);
      checkStart(key);
      site.s3.setObject(key, whole);
    }
  }
  site.s3.setObject(site.chunkKey(), older_chunk);
  checkStart(site.chunkKey());
}

TEST_CASE("a dead publisher's head is not believed, whichever clock tells", "[L5]") {
  Site site;
  const bool by_local_clock = GENERATE(false, true);
  if (by_local_clock) {
    site.store.restore(mock::Server().snapshot());
    site.store.advanceClock(-1h);
    site.issued = *site.writer.now();
  }
  *site.publisher().publish();
  if (!by_local_clock) site.s3.ageObjects(5min);
  site.revoke();

  const Error error = Client::connect(site.gateway()).error();
  CHECK(error.code == ErrorCode::stale);
  CHECK(contains(error.message, Site::head_key));
  Options options = site.withStore();
  options.follow = Follow::chunks;
  CHECK(site.isCompleteIn(connect(options)));
}

TEST_CASE("a wrong bucket or wrong credentials fail a start, even with a journal") {
  const Site site;
  Options options = GENERATE(false, true) ? site.withStore() : site.gateway();
  SECTION("bucket") {
    options.chunks = "s3://elsewhere/chunks";
    CHECK(codeOf(Client::connect(options)) == ErrorCode::invalid_option);
  }
  SECTION("credentials") {
    options.s3_credentials = [] { return S3Credentials{"mock-key", "wrong"}; };
    CHECK(codeOf(Client::connect(options)) == ErrorCode::authentication);
  }
}

TEST_CASE("a running gateway keeps what it knew and goes stale", "[L5]") {
  Site site;
  Publisher publisher = site.publisher();
  site.revoke();
  *publisher.publish();
  const std::string older_head = site.s3.object(Site::head_key).value();
  *publisher.publish();
  Options options = site.gateway();
  options.max_staleness = 2s;
  const Client client = connect(options);

  std::function<void()> meanwhile;
  SECTION("the publisher is dead, and heads that were seen or are older come again") {
    meanwhile = [&, heads = std::array{site.s3.object(Site::head_key).value(), older_head},
                 turn = 0U]() mutable { site.s3.setObject(Site::head_key, heads[turn++ % 2]); };
  }
  SECTION("head moves on, but its chunk cannot be had") {
    site.s3.inject({.method = "GET",
                    .containing = ".chunk",
                    .times = mock::S3Fault::always,
                    .status = 404,
                    .code = "NoSuchKey"});
    site.revoke();
    chunks::Head head = site.head();
    ++head.chunks.begin()->second.count;
    meanwhile = [&, head]() mutable {
      head.complete_until = *site.writer.now();
      site.s3.setObject(Site::head_key, head.encode());
    };
  }
  CHECK(eventually([&] {
    meanwhile();
    return isStale(client, site.issued);
  }));
  CHECK(*client.isRevoked(site.uids.front(), site.issued));

  site.s3.clearFaults();
  publisher.start();
  CHECK(eventually([&] { return site.isCompleteIn(client); }));
}

TEST_CASE("a client polls while its journal is unreachable, and then returns to it") {
  Site site;
  Publisher publisher = site.publisher();
  *publisher.publish();
  publisher.start();
  const std::size_t front = site.store.addNode();
  Options options = impatient(site.withStore());
  options.nodes = {site.store.address(front)};

  const bool from_the_start = GENERATE(false, true);
  if (from_the_start) site.store.kill(front);
  const Client client = connect(options);
  if (!from_the_start) site.store.freeze(front);
  site.revoke();
  CHECK(eventually([&] { return site.isCompleteIn(client); }));

  publisher.close();
  site.store.revive(front);
  site.revoke();
  CHECK(eventually([&] { return site.isCompleteIn(client); }));
  CHECK(fallsSilent(site.s3, [&] { return !site.s3.requests().empty(); }));
  CHECK(client.stats().feed_rescans == 0);
}

TEST_CASE("a client that polls follows the journal while nothing is published") {
  Site site;
  Options options = impatient(site.withStore());
  options.follow = Follow::chunks;
  if (GENERATE(false, true)) *site.publisher().publish();
  const Client client = connect(options);
  site.revoke();
  CHECK(eventually([&] { return site.isCompleteIn(client); }));

  Publisher publisher = site.publisher();
  publisher.start();
  CHECK(fallsSilent(site.store, [&] { return !logReads(site.store).empty(); }));
  site.revoke();
  CHECK(eventually([&] { return site.isCompleteIn(client); }));
}

TEST_CASE("chunks that turn out to be another journal's are disowned") {
  Site site;
  *site.publisher().publish();
  mock::Server own;
  *connect(own.url() + "?feed=false").revoke(Principal::user("alice"));
  own.kill(0);
  Observed observed;
  Options options = observed.observing(site.gateway());
  options.nodes = {own.address(0)};
  options.timeout = 300ms;
  const Client client = connect(options);

  own.revive(0);
  CHECK(eventually([&] { return contains(observed.log(), "another journal"); }));
  CHECK(eventually([&] {
    const auto revoked = client.isRevoked("alice", Stamp(1));
    return revoked.ok() && *revoked;
  }));
}

#if LANYARD_WITH_MYSQL
TEST_CASE("a client with a journal in MySQL and no store needs only the chunks to answer") {
  Site site;
  stack::MariaDbServer database;
  Options options = site.gateway();
  options.journal = database.url();
  Publisher publisher = *Publisher::connect(options);
  site.writer = connect(database.url() + "?feed=false");
  site.issued = *site.writer.now();
  site.revoke(3);
  *publisher.publish();

  SECTION("it reads neither the log nor the cutoffs") {
    database.query("SET GLOBAL log_output = 'TABLE'; SET GLOBAL general_log = ON");
    const Client client = connect(options);
    CHECK(site.isCompleteIn(client));
    const auto statements = [&](const std::string& pattern) {
      return database
          .query(
              "SELECT 1 FROM mysql.general_log WHERE user_host LIKE '%lanyard%' "
              "AND argument NOT LIKE '%general_log%' AND argument RLIKE '" +
              pattern + "'")
          .size();
    };
    const std::size_t at_start = statements(".");
    CHECK(at_start > 0);
    CHECK(statements("FROM lanyard_(log|cutoffs)") == 0);
    site.s3.clearRequests();
    REQUIRE(eventually([&] { return site.s3.requests().size() > 20; }));
    CHECK(statements(".") == at_start);
    CHECK(codeOf(client.get({"alice", "blog", "theme"})) == ErrorCode::invalid_option);
  }
  SECTION("it starts while the database is down, and uses it once it is back") {
    database.kill();
    options.timeout = 1s;
    const Client client = connect(options);
    CHECK(site.isCompleteIn(client));
    CHECK(codeOf(client.now()) == ErrorCode::unavailable);
    database.restart();
    REQUIRE(eventually([&] { return client.now().ok(); }));
    Promise<Stamp> revoked;
    client.asyncRevoke(Principal::user("alice"), revoked.callback());
    CHECK(*client.isRevoked("alice", *revoked.get()));
  }
}
#endif

TEST_CASE("a bucket that refuses at first, or for good, does not send a start to the journal") {
  Site site;
  site.revoke();
  *site.publisher().publish();
  Options options = site.withStore();
  options.follow = Follow::chunks;
  options.timeout = 1s;
  site.store.clearRequests();

  SECTION("it is overloaded for longer than one timeout") {
    site.s3.inject({.containing = site.chunkKey(),
                    .times = mock::S3Fault::always,
                    .status = 503,
                    .code = "SlowDown"});
    auto client = std::async(std::launch::async, [&] { return connect(options); });
    CHECK(client.wait_for(1200ms) == std::future_status::timeout);
    site.s3.clearFaults();
    CHECK(site.isCompleteIn(client.get()));
  }
  SECTION("its policy covers head but not the chunks") {
    site.s3.inject({.containing = site.chunkKey(),
                    .times = mock::S3Fault::always,
                    .status = 403,
                    .code = "AccessDenied"});
    CHECK(codeOf(Client::connect(options)) == ErrorCode::authentication);
  }
  CHECK(std::ranges::none_of(site.store.requests(),
                             [](const auto& request) { return request.words[0] == "XREAD"; }));
}

}  // namespace
}  // namespace lanyard::test
