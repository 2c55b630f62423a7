// What a fleet of gateways costs the database when it starts, and S3 when it idles.

#include <future>

#include "base/text.hpp"
#include "fleet/seed.hpp"
#include "fleet/site.hpp"
#include "lanyard/publisher.hpp"
#include "support/catch.hpp"
#include "support/relay.hpp"
#include "support/servers.hpp"

namespace lanyard::fleet {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// By MariaDB's own account.
struct Load {
  std::uint64_t rows_sent = 0;
  std::uint64_t handler_reads = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t user_rows_read = 0;
};

std::ostream& operator<<(std::ostream& out, const Load& load) {
  return out << "Rows_sent " << load.rows_sent << ", Handler_read_* " << load.handler_reads
             << ", Bytes_sent " << load.bytes_sent << ", the user's ROWS_READ "
             << load.user_rows_read;
}

struct Stampede {
  explicit Stampede(std::size_t revocations) : total(revocations) {
    const Client writer = site.writer();
    issued_at = *writer.now();
    for (std::size_t first = 0; first < total; first += batch) {
      *writer.revoke(usersFrom(seed, first, batch));
    }
    *Publisher::connect(patient(site.both()))->publish();
    static_cast<void>(site.database.query("SET GLOBAL userstat = 1"));
  }

  /// No publisher runs meanwhile, so that the counters hold the clients' work alone.
  static Options patient(Options options) {
    options.max_staleness = 10min;
    options.timeout = 60s;
    return options;
  }

  [[nodiscard]] Load counters() const {
    const auto user = site.database.query(
        "SELECT COALESCE(SUM(ROWS_READ), 0) FROM information_schema.USER_STATISTICS");
    return {site.counter("Rows_sent"), site.counter("Handler_read%"), site.counter("Bytes_sent"),
            std::stoull(user.at(0).at(0))};
  }

  /// Starts `at_once` clients together, `waves` times. The result includes reading the counters.
  [[nodiscard]] Load start(const Options& options, std::size_t waves, std::size_t at_once) const {
    const Load before = counters();
    for (std::size_t wave = 0; wave < waves; ++wave) {
      std::vector<std::future<Client>> starting(at_once);
      for (auto& client : starting) {
        client = std::async(std::launch::async, [&] { return *Client::connect(patient(options)); });
      }
      for (std::size_t index = 0; index < at_once; ++index) {
        const Client client = starting[index].get();
        REQUIRE(client.stats().index_records == total);
        const std::size_t share = total / (waves * at_once);
        REQUIRE(allRevoked(client, seed, (wave * at_once + index) * share, share, issued_at));
        REQUIRE_FALSE(allRevoked(client, seed, total, 1, issued_at));
      }
    }
    const Load after = counters();
    return {after.rows_sent - before.rows_sent, after.handler_reads - before.handler_reads,
            after.bytes_sent - before.bytes_sent, after.user_rows_read - before.user_rows_read};
  }

  void run(std::size_t waves, std::size_t at_once) const {
    const Load control = start(site.journalOnly(), 1, 1);
    std::cout << total << " revocations. One client without chunks: " << control << std::endl;
    const std::size_t log_rows = total / batch;
    CHECK(control.rows_sent >= log_rows);
    CHECK(control.user_rows_read >= log_rows);
    CHECK(control.bytes_sent >= total * bench::uidOf(seed, 0).size());

    for (const Follow follow : {Follow::chunks, Follow::journal}) {
      Options options = site.both();
      options.follow = follow;
      const Load fleet = start(options, waves, at_once);
      std::cout << waves * at_once << " clients that then follow the "
                << (follow == Follow::chunks ? "chunks" : "journal") << ", in all: " << fleet
                << std::endl;
      // Had even one of them read the window, their sum would be at least the control.
      CHECK(fleet.rows_sent < control.rows_sent);
      CHECK(fleet.handler_reads < control.handler_reads);
      CHECK(fleet.bytes_sent < control.bytes_sent);
      CHECK(fleet.user_rows_read < control.user_rows_read);
    }
  }

  /// Each call is one row of the log, and small calls make the window many rows.
  static constexpr std::size_t batch = 20;

  std::uint64_t seed = chooseSeed();
  std::size_t total;
  Site site;
  Stamp issued_at;
};

TEST_CASE("clients start without reading the window from the database") {
  if (!test::haveMinio()) return;
  Stampede(20'000).run(2, 4);
}

TEST_CASE("200 clients start without reading a million from the database", "[.][full]") {
  Stampede(1'000'000).run(4, 50);
}

std::size_t countLines(std::string_view text, std::string_view start) {
  return static_cast<std::size_t>(std::ranges::count_if(
      split(text, '\n'), [&](std::string_view line) { return line.starts_with(start); }));
}

TEST_CASE("an idle client costs one conditional GET a poll", "[full]") {
  if (!test::haveMinio()) return;
  const Site site;
  Options publishing = site.both();
  publishing.publish_interval = 500ms;
  Publisher publisher = *Publisher::connect(publishing);
  *site.writer().revoke(Principal::user("alice"));
  *publisher.publish();
  publisher.start();

  test::Relay relay(site.bucket.minio.address());
  Options options = site.chunksOnly();
  options.s3_endpoint = "http://" + relay.address().toString();
  options.poll_interval = 100ms;
  const Client client = *Client::connect(options);

  const std::string poll = "GET " + Bucket::pathOf("head ");
  const auto start = Clock::now();
  relay.record();
  REQUIRE(test::eventually([&] { return countLines(relay.transcript().requests, poll) >= 20; }));
  const auto [requests, replies] = relay.transcript();
  const auto intervals = static_cast<std::size_t>((Clock::now() - start) / options.poll_interval);

  const std::size_t polls = countLines(requests, poll);
  std::cout << "An idle client made " << polls << " requests in " << intervals
            << " poll intervals, and was sent " << replies.size() << " bytes" << std::endl;
  CHECK(countLines(requests, "\r") == polls);  // A blank line ends each request.
  CHECK(countLines(requests, "if-none-match: ") == polls);
  CHECK(polls <= intervals + intervals / 3 + 2);  // Polls are jittered.
  CHECK(test::contains(replies, "HTTP/1.1 304"));
}

}  // namespace
}  // namespace lanyard::fleet
