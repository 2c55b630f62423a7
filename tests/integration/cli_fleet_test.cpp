// The commands that publish, inspect and import revocations.

#include <filesystem>

#include "integration/program.hpp"
#include "lanyard/limits.hpp"
#include "support/clients.hpp"
#include "support/relay.hpp"

#if LANYARD_WITH_MYSQL
#include "stack/mariadb_server.hpp"
#endif

namespace lanyard::test {
namespace {

using namespace std::string_literals;
namespace fs = std::filesystem;

/// A journal in Redis, and chunks in a folder.
struct Pipeline {
  [[nodiscard]] Words check(const std::string& uid) const {
    return {"check", "--user", uid, "--issued-at", issued};
  }

  [[nodiscard]] fs::path chunkFile() const {
    const std::string listing = gateway.ok({"chunks"});
    const std::size_t second_line = listing.find('\n') + 1;
    return folder.path() /
           listing.substr(second_line, listing.find(' ', second_line) - second_line);
  }

  stack::StoreServer server;
  stack::TempFolder folder;
  Program gateway{"file://" + folder.path().string()};
  Program lanyard{server.url() + "?publish_interval=50ms&chunks=" + gateway.url};
  std::string issued = lanyard.line({"now"});
};

void awaitLog(stack::Process& process, const std::string& text) {
  process.waitUntilReady([&] { return contains(process.errors(), text); });
}

TEST_CASE_METHOD(Pipeline, "a published revocation is checked from the chunks alone") {
  gateway.fails(check("alice"), 3, "head");
  lanyard.ok({"revoke", "--user", "alice"});
  const std::string complete_until = lanyard.line({"publish", "--once"});
  server.kill();

  gateway.fails(check("alice"), 1, "logged out", "revoked\n");
  CHECK(gateway.ok(check("bob")) == "valid\n");
  gateway.fails({"check", "--user", "bob", "--issued-at", "1000000000"}, 3, "needs_verify");
  gateway.fails({"revoke", "--user", "bob"}, 2, "journal");
  gateway.fails({"publish"}, 2, "journal");
  const std::string listing = gateway.ok({"chunks"});
  CHECK(contains(listing, "to " + complete_until));
  CHECK(contains(listing, "  1 records  "));
}

TEST_CASE_METHOD(Pipeline, "chunks reports each kind of problem") {
  const auto finds = [](const Program& program, const std::string& text) {
    const auto finished = program.run({"chunks"});
    CAPTURE(text, finished.output, finished.errors);
    CHECK(finished.exit_code == 1);
    CHECK(contains(finished.output + finished.errors, text));
  };
  Program{server.url()}.fails({"chunks"}, 2, "chunks");
  finds(gateway, "head");
  lanyard.ok({"revoke", "--user", "alice"});
  lanyard.ok({"publish", "--once"});
  const fs::path chunk = chunkFile();

  const Program impatient{gateway.url + "?max_staleness=1s"};
  REQUIRE(eventually([&] { return impatient.run({"chunks"}).exit_code != 0; }));
  finds(impatient, "max_staleness");
  fs::resize_file(chunk, fs::file_size(chunk) - 1);
  finds(gateway, chunk.filename().string() + "  PROBLEM");
  fs::remove(chunk);
  finds(gateway, chunk.filename().string() + "  PROBLEM");
  folder.write("head", "nonsense");
  finds(gateway, "head");
}

TEST_CASE_METHOD(Pipeline, "publish runs until it is stopped") {
  lanyard.fails({"publish", "--election", "nowhere"}, 2, "--election");
  lanyard.fails({"publish", "--election", "127.0.0.1:1/a", "--no-election"}, 2, "--election");
  Program{server.url()}.fails({"publish"}, 2, "chunks");

  stack::Process publisher({LANYARD_PROGRAM, "publish", "--url", lanyard.url});
  awaitLog(publisher, "no election");
  lanyard.ok({"revoke", "--user", "alice"});
  REQUIRE(eventually([&] { return gateway.run(check("alice")).exit_code == 1; }));
  CHECK(publisher.stop() == 0);
  CHECK(contains(publisher.errors(), "stopped after"));
}

#if LANYARD_WITH_ZOOKEEPER
TEST_CASE_METHOD(Pipeline, "publishers elect one for each set of chunks, and outlast ZooKeeper") {
  stack::ZooKeeperServer zookeeper;
  const std::string url = zookeeper.url() + "?zookeeper_session=2s&publish_interval=50ms";
  const stack::Process agent(
      {LANYARD_PROGRAM, "agent", "--url", url, "--node", server.address().toString()});
  const auto publish = [&](const std::string& options, Words words = {}) {
    words.insert(words.begin(), {LANYARD_PROGRAM, "publish", "--url", url + options});
    return stack::Process(words);
  };
  const std::string chunks = "&chunks=" + gateway.url;

  auto first = publish(chunks);
  awaitLog(first, "won the election at /lanyard-publishers/");
  auto second = publish(chunks + '/');
  awaitLog(second, "waits in line");
  auto third = publish(chunks);
  awaitLog(third, "waits in line");
  {
    const stack::TempFolder elsewhere;
    auto other = publish("&namespace=other&chunks=file://" + elsewhere.path().string());
    awaitLog(other, "won the election");
    auto apart = publish(chunks, {"--election", zookeeper.address().toString() + "/apart"});
    awaitLog(apart, "won the election at /apart");
    auto unelected = publish(chunks, {"--no-election"});
    awaitLog(unelected, "no election");
  }
  CHECK(first.stop() == 0);
  awaitLog(second, "won the election");

  zookeeper.kill();
  second.kill();
  lanyard.ok({"revoke", "--user", "alice"});
  REQUIRE(eventually([&] { return gateway.run(check("alice")).exit_code == 1; }));
}
#endif

TEST_CASE_METHOD(Pipeline, "revoke reads uids as people save them") {
  const std::string longest(limits::id_bytes, 'x');
  const std::string text =
      "\xEF\xBB\xBF"
      "alice\r\n\r\n  bob smith \t\r\n \njos\xC3\xA9\rcarol\n" +
      longest +
      "\r\n\xEF\xBB\xBF"
      "dave";
  const std::string path = folder.write("uids.txt", text);
  const auto script =
      GENERATE(as<std::string>(), R"("$0" revoke --from "$1")", R"("$0" revoke --from - <"$1")",
               R"(cat "$1" | "$0" revoke --from -)");
  const auto run = stack::run({"sh", "-c", script, LANYARD_PROGRAM, path},
                              {.environment = {"LANYARD_URL=" + server.url()}});
  CHECK(run.exit_code == 0);
  CHECK(run.errors == "lanyard: revoked 6 of 6\n");
  for (const auto& uid : Words{"alice", "bob smith", "jos\xC3\xA9", "carol", longest, "dave"}) {
    lanyard.fails(check(uid), 1, "logged out", "revoked\n");
  }
}

TEST_CASE_METHOD(Pipeline, "revoke refuses a bad file before it revokes anyone") {
  std::string good;
  for (int line = 0; line < 5000; ++line) good += "alice\r\n";
  const std::vector<std::pair<std::string, std::string>> files{
      {"\xFF\xFE"
       "a\0\n\0"s,
       "line 1 of standard input is UTF-16"},
      {good + "\0b\0o\0b"s, "line 5001 of standard input is UTF-16"},
      {good + "\n" + std::string(limits::id_bytes + 1, 'x'), "line 5002 of standard input is long"},
      {good + "jos\xE9\n", "line 5001 of standard input is not UTF-8"},
      {good + "bob\tfraud\n", "line 5001 of standard input holds a tab"},
      {" \r\n", "holds no uid"}};
  for (const auto& [text, cause] : files) {
    const auto finished = lanyard.run({"revoke", "--from", "-"}, text);
    CAPTURE(cause, finished.errors);
    CHECK(finished.exit_code == 2);
    CHECK(contains(finished.errors, cause));
  }
  lanyard.fails({"revoke", "--from", "/dev/zero"}, 2, "line 1");
  lanyard.fails({"revoke", "--from", folder.file("absent")}, 2, "No such file");
  lanyard.fails({"revoke", "--from", folder.path()}, 2, "directory");
  lanyard.fails({"revoke", "--from", "-", "--user", "alice"}, 2, "--from");
  CHECK(lanyard.ok(check("alice")) == "valid\n");
}

TEST_CASE_METHOD(Pipeline, "an import that fails says how far it got, and can be repeated") {
  std::string text;
  for (int user = 1; user <= 5000; ++user) text += "user" + std::to_string(user) + '\n';
  const Words import{"revoke", "--from", folder.write("uids.txt", text)};
  Relay relay(server.address());
  relay.freezeAt("user4001");
  Program{relay.url() + "?timeout=2s"}.fails(import, 3, "The first 4000 of 5000 were revoked");
  CHECK(lanyard.run(check("user4000")).exit_code == 1);
  CHECK(lanyard.run(check("user5000")).exit_code == 0);
  CHECK(lanyard.run(import).exit_code == 0);
  CHECK(lanyard.run(check("user5000")).exit_code == 1);
}

#if LANYARD_WITH_MYSQL
TEST_CASE_METHOD(Pipeline, "the commands work on a journal in MariaDB") {
  const stack::MariaDbServer database;
  const Program alone{database.url() + "?chunks=" + gateway.url};
  const Program beside_store{server.url() + "?journal=" + database.url()};
  issued = alone.line({"now"});
  beside_store.ok({"revoke", "--user", "alice"});
  CHECK(alone.run({"revoke", "--from", "-", "--refresh-claims"}, "bob\n").exit_code == 0);
  alone.ok({"publish", "--once"});
  for (const Program& program : {alone, beside_store, gateway}) {
    program.fails(check("alice"), 1, "logged out", "revoked\n");
    program.fails(check("bob"), 1, "refresh", "revoked\n");
    CHECK(program.ok(check("carol")) == "valid\n");
  }
  CHECK(Program{server.url()}.ok(check("alice")) == "valid\n");
}
#endif

}  // namespace
}  // namespace lanyard::test
