#include <fcntl.h>

#include <csignal>
#include <filesystem>
#include <future>
#include <latch>
#include <set>

#include "mysql/journal.hpp"
#include "stack/mariadb_server.hpp"
#include "support/catch.hpp"
#include "support/certificates.hpp"
#include "support/journals.hpp"
#include "support/outages.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using stack::MariaDbServer;

const std::vector alice{Principal::user("alice")};

void checkRefused(const Options& options, ErrorCode code, std::string_view cause) {
  const Error error = mysql::openJournal(options, nullptr).error();
  CAPTURE(error);
  CHECK(error.code == code);
  CHECK(contains(error.message, cause));
  CHECK_FALSE(contains(error.message, "-password"));
}

void checkWorks(const Options& options) {
  const MySqlJournal journal(options);
  const Stamp stamp = *journal->revoke(numberedUsers("user-", 20'000), Effect::log_out);
  CHECK(wholeLog(*journal).back().position == journal->heartbeat()->tail);
  CHECK(journal->cutoffs({})->back().stamp == stamp);
}

Options as(const std::string& account, const MariaDbServer& server,
           const std::string& database = MariaDbServer::database) {
  return journalOptions("mysql://" + account + "@" + server.address().toString() + "/" + database);
}

std::set<int> inheritableDescriptors() {
  std::set<int> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    if (::fcntl(descriptor, F_GETFD) == 0) found.insert(descriptor);
  }
  return found;
}

volatile std::sig_atomic_t broken_pipes = 0;
void countBrokenPipe(int /*signal*/) {
  broken_pipes = broken_pipes + 1;
}

// First in the file, because the connector changes the disposition only at its first use.
TEST_CASE("the process keeps its SIGPIPE handler, and its children inherit no socket") {
  Authority authority;
  MariaDbServer server({.tls = authority.serverSettings({"127.0.0.1"})});
  const auto inheritable = inheritableDescriptors();
  const auto previous = std::signal(SIGPIPE, countBrokenPipe);
  {
    Options options = journalOptions(server.url());
    options.journal_ca_file = authority.caFile();
    const MySqlJournal journal(options);
    CHECK(wholeLog(*journal).empty());
    CHECK(inheritableDescriptors() == inheritable);

    server.freeze();
    Promise<Stamp> revoked;
    journal->asyncRevoke(numberedUsers(std::string(1000, 'x'), 3000), Effect::log_out,
                         revoked.callback());
    server.restart();
    CHECK(revoked.get().ok());
  }
  CHECK((std::signal(SIGPIPE, previous) == countBrokenPipe));
  CHECK((broken_pipes == 0));
}

TEST_CASE("200 clients may start at once on an empty database") {
  const MariaDbServer server;
  constexpr std::size_t clients = 200;
  std::latch start(clients);
  std::vector<std::future<Stamp>> starting;
  for (std::size_t client = 0; client < clients; ++client) {
    starting.push_back(std::async(std::launch::async, [&, client] {
      Options options = journalOptions(server.url());
      options.key_namespace = client % 2 == 0 ? "shop" : "SHOP";
      start.arrive_and_wait();
      return *(*mysql::openJournal(options, nullptr))->revoke(alice, Effect::log_out);
    }));
  }
  for (auto& client : starting) CHECK(client.get() > Stamp());
  CHECK(server.query("SELECT namespace, COUNT(*) FROM lanyard_log GROUP BY namespace") ==
        MariaDbServer::Rows{{"SHOP", "100"}, {"shop", "100"}});
  CHECK(server.query("SELECT DISTINCT engine FROM information_schema.tables"
                     " WHERE table_schema = DATABASE()") == MariaDbServer::Rows{{"InnoDB"}});
}

TEST_CASE("opening and small calls read a few rows, and need no privilege to define tables") {
  const MariaDbServer server({{"--userstat=1"}});
  server.query(
      "CREATE USER narrow@'127.0.0.1' IDENTIFIED BY 'narrow-password';"
      "GRANT SELECT, INSERT, UPDATE, DELETE ON lanyard.* TO narrow@'127.0.0.1'");
  const Options narrow = as("narrow:narrow-password", server);
  checkRefused(narrow, ErrorCode::authentication, "CREATE command denied");
  checkWorks(journalOptions(server.url()));

  const auto rowsRead = [&] {
    return std::stoi(server
                         .query("SELECT COALESCE(SUM(rows_read), 0)"
                                " FROM information_schema.table_statistics"
                                " WHERE table_name IN ('lanyard_log', 'lanyard_cutoffs')")
                         .at(0)
                         .at(0));
  };
  const int before = rowsRead();
  CHECK(before >= 20'000);
  const MySqlJournal journal(narrow);
  *journal->now();
  CHECK(rowsRead() == before);
  *journal->revoke(alice, Effect::log_out);
  CHECK(journal->verify({.uid = "alice"})->verdict == Verdict::logged_out);
  CHECK(journal->read(journal->heartbeat()->tail.id, {})->empty());
  CHECK(rowsRead() < before + 10);
  checkWorks(narrow);

  server.query("REVOKE INSERT ON lanyard.* FROM narrow@'127.0.0.1'");
  const Error denied = MySqlJournal(narrow)->revoke(alice, Effect::log_out).error();
  CHECK(denied.code == ErrorCode::authentication);
  CHECK(denied.outcome == Outcome::not_applied);
  CHECK(contains(denied.message, "INSERT command denied"));
}

TEST_CASE("a wrong account, database or schema is refused by name") {
  const MariaDbServer server;
  const std::string password = MariaDbServer::password;
  checkRefused(as("lanyard:wrong-password", server), ErrorCode::authentication, "Access denied");
  checkRefused(as("lanyard:" + password, server, "mysql"), ErrorCode::authentication, "'mysql'");
  checkRefused(as("stack:" + password, server, "absent"), ErrorCode::invalid_option, "'absent'");

  checkWorks(journalOptions(server.url()));
  server.query("INSERT INTO lanyard_schema VALUES (2)");
  checkRefused(journalOptions(server.url()), ErrorCode::protocol, "version 2 in lanyard_schema");
}

TEST_CASE("a server that may lose commits, or cannot take them, is refused") {
  const MariaDbServer server({{"--log-bin", "--server-id=1", "--sync-binlog=0"}});
  Options options = journalOptions(server.url());
  checkRefused(options, ErrorCode::unsafe_store, "sync_binlog is 0");
  server.query("SET GLOBAL sync_binlog = 1");
  checkWorks(options);

  server.query("SET GLOBAL innodb_flush_log_at_trx_commit = 2");
  checkRefused(options, ErrorCode::unsafe_store, "innodb_flush_log_at_trx_commit is 2");
  options.durability = Durability::memory;
  checkWorks(options);

  server.query("SET GLOBAL max_allowed_packet = 65536");
  checkRefused(options, ErrorCode::store, "max_allowed_packet");
  server.query("SET GLOBAL read_only = ON");
  checkRefused(options, ErrorCode::store, "read-only");
}

TEST_CASE("a port with no server, or a silent one, is unavailable at the deadline") {
  const stack::Port port;
  const auto listener =
      GENERATE(false, true) ? stack::Socket::listen(port.address()) : std::nullopt;
  Options options = journalOptions("mysql://u:some-password@" + port.address().toString() + "/db");
  options.timeout = 300ms;
  checkRefused(options, ErrorCode::unavailable, listener ? "did not answer" : "Can't connect");
}

TEST_CASE("mysqls verifies the server's certificate and name, and never falls back") {
  Authority authority;
  const MariaDbServer server({.tls = authority.serverSettings({"localhost"})});
  server.query("ALTER USER lanyard@'127.0.0.1' REQUIRE SSL");
  Options options = journalOptions(server.url({"localhost", server.address().port}));
  checkRefused(options, ErrorCode::tls, "certificate");
  const Authority stranger;
  options.journal_ca_file = stranger.caFile();
  checkRefused(options, ErrorCode::tls, "certificate");
  options.journal_ca_file = server.folder().write("empty.pem", "");
  checkRefused(options, ErrorCode::invalid_option, "empty.pem");
  options.journal_ca_file = authority.caFile();
  checkWorks(options);

  options.journal = server.url();
  checkRefused(options, ErrorCode::tls, "certificate");

  const MariaDbServer plain({{"--skip-ssl"}});
  options.journal = "mysqls" + plain.url().substr(std::string_view("mysql").size());
  checkRefused(options, ErrorCode::tls, "does not support");
}

TEST_CASE("a deleted clock row is made again, and goes on from the log") {
  const MariaDbServer server;
  const MySqlJournal journal(journalOptions(server.url()));
  *journal->revoke(alice, Effect::log_out);
  server.query("DELETE FROM lanyard_clock");
  *journal->revoke(alice, Effect::log_out);
  server.query("DELETE FROM lanyard_clock");
  const auto tail = journal->heartbeat()->tail;
  const auto log = wholeLog(*journal);
  CHECK(log.size() == 2);
  CHECK(unbroken(log));
  CHECK(tail == log.back().position);
}

}  // namespace
}  // namespace lanyard::test
