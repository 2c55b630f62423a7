#define XXH_INLINE_ALL
#include <mysql.h>
#include <xxhash.h>

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <charconv>
#include <memory>

#include "bench/benchmarks.hpp"
#include "bench/report.hpp"
#include "fleet/site.hpp"
#include "lanyard/publisher.hpp"
#include "options/journal_url.hpp"

namespace lanyard::bench {
namespace {

using fleet::Site;

constexpr std::size_t million = 1'000'000;
constexpr std::size_t batch = 5000;

/// One set of revocations. They are made within minutes, so they lie in one chunk or two, and
/// downloads hardly overlap as they would with a day's chunks.
class Revocations {
 public:
  Revocations(std::uint64_t seed, Options journal_and_chunks)
      : seed_(seed),
        writer_(*Client::connect(withoutFeed(journal_and_chunks))),
        publisher_(*Publisher::connect(journal_and_chunks)),
        issued_at_(*writer_.now()) {}

  void growTo(std::size_t size) {
    for (; size_ < size; size_ += batch) {
      *writer_.revoke(fleet::usersFrom(seed_, size_, batch));
      if (size_ % million == 0) *publisher_.publish();
    }
    *publisher_.publish();
  }

  /// Starts a client, and measures up to its first answer.
  Sample start(const Options& options) {
    *publisher_.publish();  // Keeps `head` fresh.
    const auto before = Clock::now();
    const Client client = *Client::connect(options);
    require(*client.isRevoked(uidOf(seed_, size_ - 1), issued_at_), "the last user is missing");
    const double elapsed = micros(Clock::now() - before);
    require(client.stats().index_records == size_, "the index is incomplete");
    return {.per_second = 1e6 / elapsed};
  }

  /// What MariaDB sends while a client starts, by its own counter.
  double bytesSentTo(const Options& options, const Site& site) {
    *publisher_.publish();
    const auto before = site.counter("Bytes_sent");
    require(Client::connect(options)->stats().index_records == size_, "the index is incomplete");
    return static_cast<double>(site.counter("Bytes_sent") - before);
  }

 private:
  static Options withoutFeed(Options options) {
    options.feed = false;
    return options;
  }

  std::uint64_t seed_;
  Client writer_;
  Publisher publisher_;
  Stamp issued_at_;
  std::size_t size_ = 0;
};

/// The peer at its best: the narrowest table, in memory, streamed into a map that is reserved and
/// keyed by hash, so that it stores no string. It gets the better of the two wire protocols.
class RowLoader {
 public:
  RowLoader(const Site& site, std::uint64_t seed)
      : url_(*parseJournalUrl(site.database.url())), seed_(seed) {
    const Connection connection = connect();
    run(connection.get(),
        "CREATE TABLE plain_revocations (id INT PRIMARY KEY, uid VARBINARY(64) NOT NULL, "
        "stamp BIGINT NOT NULL) ENGINE = InnoDB");
    const std::string stamp = std::to_string(Stamp(std::chrono::system_clock::now()).micros());
    for (std::size_t first = 0; first < million; first += batch) {
      std::string insert = "INSERT INTO plain_revocations VALUES ";
      for (std::size_t user = first; user < first + batch; ++user) {
        insert += '(' + std::to_string(user) + ",'" + uidOf(seed, user) + "'," + stamp + "),";
      }
      insert.pop_back();
      run(connection.get(), insert);
    }
  }

  [[nodiscard]] Sample start(bool binary) const {
    const auto before = Clock::now();
    const Connection connection = connect();
    Map cutoffs;
    cutoffs.reserve(million);
    (binary ? loadBinary : loadText)(connection.get(), cutoffs);
    require(cutoffs.contains(hashOf(uidOf(seed_, million - 1))), "the last row is missing");
    const double elapsed = micros(Clock::now() - before);
    require(cutoffs.size() == million, "the map is incomplete");
    return {.per_second = 1e6 / elapsed};
  }

 private:
  using Connection = std::unique_ptr<MYSQL, decltype(&mysql_close)>;
  using Map = boost::unordered_flat_map<std::uint64_t, std::int64_t>;
  static constexpr std::string_view select = "SELECT uid, stamp FROM plain_revocations";

  static std::uint64_t hashOf(std::string_view uid) { return XXH3_64bits(uid.data(), uid.size()); }

  static void run(MYSQL* connection, std::string_view sql) {
    const int code = mysql_real_query(connection, sql.data(), sql.size());
    require(code == 0, mysql_error(connection));
  }

  [[nodiscard]] Connection connect() const {
    Connection connection(mysql_init(nullptr), mysql_close);
    const bool connected =
        mysql_real_connect(connection.get(), url_.address.host.c_str(), url_.user.c_str(),
                           url_.password.c_str(), url_.database.c_str(), url_.address.port, nullptr,
                           0) != nullptr;
    require(connected, mysql_error(connection.get()));
    return connection;
  }

  static void loadText(MYSQL* connection, Map& cutoffs) {
    run(connection, select);
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> rows(
        mysql_use_result(connection), mysql_free_result);
    require(rows != nullptr, mysql_error(connection));
    while (MYSQL_ROW row = mysql_fetch_row(rows.get())) {
      const auto* const lengths = mysql_fetch_lengths(rows.get());
      std::from_chars(row[1], row[1] + lengths[1], cutoffs[hashOf({row[0], lengths[0]})]);
    }
  }

  static void loadBinary(MYSQL* connection, Map& cutoffs) {
    const std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)> statement(
        mysql_stmt_init(connection), mysql_stmt_close);
    std::array<char, 64> uid{};
    unsigned long length = 0;
    std::int64_t stamp = 0;
    std::array<MYSQL_BIND, 2> columns{};
    columns[0].buffer_type = MYSQL_TYPE_BLOB;
    columns[0].buffer = uid.data();
    columns[0].buffer_length = uid.size();
    columns[0].length = &length;
    columns[1].buffer_type = MYSQL_TYPE_LONGLONG;
    columns[1].buffer = &stamp;
    const bool started = mysql_stmt_prepare(statement.get(), select.data(), select.size()) == 0 &&
                         mysql_stmt_execute(statement.get()) == 0 &&
                         mysql_stmt_bind_result(statement.get(), columns.data()) == 0;
    require(started, mysql_stmt_error(statement.get()));
    while (mysql_stmt_fetch(statement.get()) == 0) cutoffs[hashOf({uid.data(), length})] = stamp;
  }

  JournalUrl url_;
  std::uint64_t seed_;
};

double millisOf(const Sample& start) {
  return 1000 / start.per_second;
}

}  // namespace

void coldStart(const Settings& settings) {
  const Site site;
  Revocations revocations(settings.seed, site.both());
  revocations.growTo(million / 10);
  const double bytes_at_a_tenth = revocations.bytesSentTo(site.both(), site);
  revocations.growTo(million);
  const double bytes = revocations.bytesSentTo(site.both(), site);

  const RowLoader peer(site, settings.seed);
  const auto medians = interleave(settings, {[&] { return revocations.start(site.both()); },
                                             [&] { return peer.start(/*binary=*/true); },
                                             [&] { return peer.start(/*binary=*/false); }});
  print({"cold start, 1M revocations in chunks on MinIO", Unit::millis, millisOf(medians[0]),
         "the same rows from MariaDB into a hash map",
         std::min(millisOf(medians[1]), millisOf(medians[2])), Target::atLeast(5)});
  print({"what MariaDB sends during that start", Unit::bytes, bytes, "with 100,000 revocations",
         bytes_at_a_tenth, Target::atMost(1.1)});
}

void coldStartOfTenMillion(const Settings& settings) {
  // The journal is only the way in, so it is the quickest one.
  const stack::StoreServer server({.engine = stack::Engine::valkey, .config = {"appendonly no"}});
  const fleet::Bucket bucket;
  const auto place = [&](const std::string& name, Options options) {
    options = bucket.addTo(options);
    options.chunks += '-' + name;
    options.key_namespace = name;
    return options;
  };
  const Options journal = *Options::fromUrl(server.url() + "?durability=memory&stall_timeout=5s");
  Revocations few(settings.seed, place("few", journal));
  Revocations many(settings.seed, place("many", journal));
  few.growTo(million);
  many.growTo(10 * million);

  const auto medians = interleave(settings, {[&] { return many.start(place("many", {})); },
                                             [&] { return few.start(place("few", {})); }});
  print({"cold start, 10M revocations in chunks on MinIO", Unit::millis, millisOf(medians[0]),
         "with 1M", millisOf(medians[1]), Target::atMost(13)});
}

}  // namespace lanyard::bench
