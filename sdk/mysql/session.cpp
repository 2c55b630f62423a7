#include "mysql/session.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "mysql/schema.hpp"
#include "mysql/sql.hpp"

namespace lanyard::mysql {
namespace {

using std::chrono::seconds;

constexpr std::size_t most_packet_bytes = std::size_t{16} << 20U;
// Two clocks drift apart by about a millisecond in this time.
constexpr seconds server_time_life{10};

enum Setting : std::uint8_t {
  clock_time,
  read_only,
  flush_log,
  log_bin,
  sync_binlog,
  packet,
  count
};

/// Sets everything that the statements rely on, since a server's defaults can be anything. A wait
/// for a lock outlasts the call, so that a writer keeps its place in the queue.
std::string setUpFor(const Options& options) {
  const auto lock_wait = std::to_string(std::chrono::ceil<seconds>(options.timeout).count() + 1);
  const auto silence = std::to_string(longest_silence.count());
  return "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;"
         "SET SESSION autocommit = 1, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',"
         " sql_safe_updates = 0, sql_select_limit = 18446744073709551615,"
         " innodb_lock_wait_timeout = " +
         lock_wait + ", lock_wait_timeout = " + lock_wait + ", net_read_timeout = " + silence +
         ", net_write_timeout = " + silence + ", @ns = " + literal(options.key_namespace) +
         ";SELECT " + server_time +
         ", @@read_only + 0, @@innodb_flush_log_at_trx_commit, @@log_bin + 0, @@sync_binlog,"
         " @@max_allowed_packet";
}

Failure mayLoseCommits(const std::string& setting, const std::string& value) {
  return {ErrorCode::unsafe_store, "can lose commits in a crash, because " + setting + " is " +
                                       printable(value) +
                                       ": set it to 1, or accept that with durability=memory"};
}

}  // namespace

Session::Session(const Options& options, const JournalUrl& url)
    : server_(url.address),
      durability_(options.durability),
      set_up_(setUpFor(options)),
      connection_({url, url.tls ? options.journal_ca_file : "", options.stall_timeout}) {}

std::optional<Failure> Session::prepare(const Patience& patience) {
  if (connection_.usable()) return std::nullopt;
  auto failure = open(patience);
  if (!failure) return std::nullopt;
  drop();
  if (failure->code == ErrorCode::timeout) failure->code = ErrorCode::unavailable;
  return failure;
}

std::optional<Failure> Session::open(const Patience& patience) {
  if (auto failure = connection_.open(patience)) return failure;
  const Reply reply = connection_.execute(set_up_, patience);
  if (reply.failure) return reply.failure;
  const Row* const settings =
      reply.results.empty() ? nullptr : onlyRow(reply.results.front(), Setting::count);
  if (settings == nullptr) return unreadableReply();
  if (auto failure = judgeServer(*settings)) return failure;
  return prepareSchema(connection_, patience);
}

std::optional<Failure> Session::judgeServer(const Row& settings) {
  const auto micros = parseNumber<std::int64_t>(settings[clock_time]);
  const auto packet_bytes = parseNumber<std::size_t>(settings[packet]);
  if (!micros || !packet_bytes) return unreadableReply();
  noteServerTime(Stamp(*micros));
  packet_bytes_ = std::min(*packet_bytes, most_packet_bytes);

  if (settings[read_only] != "0") return readOnlyServer();
  if (packet_bytes_ < least_packet_bytes) {
    return Failure{ErrorCode::store,
                   "needs a max_allowed_packet of at least " + std::to_string(least_packet_bytes)};
  }
  if (durability_ == Durability::memory) return std::nullopt;
  if (settings[flush_log] != "1") {
    return mayLoseCommits("innodb_flush_log_at_trx_commit", settings[flush_log]);
  }
  // Recovery rolls back a transaction that the binary log lacks.
  if (settings[log_bin] != "0" && settings[sync_binlog] != "1") {
    return mayLoseCommits("sync_binlog", settings[sync_binlog]);
  }
  return std::nullopt;
}

Reply Session::execute(std::string sql, const Patience& patience) {
  Reply reply = connection_.execute(std::move(sql), patience);
  if (reply.failure) drop();
  return reply;
}

void Session::noteServerTime(Stamp time) {
  server_time_ = time;
  server_time_noted_ = Clock::now();
}

bool Session::knowsServerTime() const {
  return Clock::now() - server_time_noted_ < server_time_life;
}

Stamp Session::serverTimeAt(Instant instant) const {
  return server_time_.time() + (instant - server_time_noted_);
}

}  // namespace lanyard::mysql
