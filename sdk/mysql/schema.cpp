#include "mysql/schema.hpp"

#include <mysqld_error.h>

#include "base/text.hpp"
#include "mysql/sql.hpp"

namespace lanyard::mysql {
namespace {

constexpr std::string_view version = "1";

// The version comes last, so that whoever finds it finds every table. `subject` leads its key so
// that the only way to a namespace's rows is by_stamp: DELETE takes no index hint.
constexpr const char* create_tables = R"(
CREATE TABLE IF NOT EXISTS lanyard_clock (
  namespace VARBINARY(64) NOT NULL PRIMARY KEY,
  stamp BIGINT NOT NULL,
  tail VARBINARY(64) NOT NULL,
  forgotten BIGINT NULL,
  chunk_key VARBINARY(16) NULL
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;
CREATE TABLE IF NOT EXISTS lanyard_log (
  namespace VARBINARY(64) NOT NULL,
  stamp BIGINT NOT NULL,
  part INT UNSIGNED NOT NULL,
  link VARBINARY(16) NOT NULL,
  after_position VARBINARY(64) NOT NULL,
  subjects BLOB NOT NULL,
  PRIMARY KEY (namespace, stamp, part),
  UNIQUE KEY by_link (link, part, namespace)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;
CREATE TABLE IF NOT EXISTS lanyard_cutoffs (
  subject VARBINARY(1026) NOT NULL,
  namespace VARBINARY(64) NOT NULL,
  stamp BIGINT NOT NULL,
  PRIMARY KEY (subject, namespace),
  KEY by_stamp (namespace, stamp)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;
CREATE TABLE IF NOT EXISTS lanyard_schema (
  version INT UNSIGNED NOT NULL PRIMARY KEY
) ENGINE=InnoDB;
INSERT IGNORE INTO lanyard_schema (version) VALUES (1))";

// A clock row that was deleted goes on from the log's last entry.
constexpr const char* create_clock = R"(
SET @last = 0, @tail = '0-0/';
SELECT stamp, CONCAT(stamp, '-', part, '/', link) INTO @last, @tail FROM lanyard_log
  WHERE namespace = @ns ORDER BY stamp DESC, part DESC LIMIT 1;
INSERT IGNORE INTO lanyard_clock (namespace, stamp, tail) VALUES (@ns, @last, @tail))";

/// The first value of the first row, or nothing.
std::string valueOf(const Reply& reply) {
  const Row* const row = reply.results.empty() ? nullptr : onlyRow(reply.results.front(), 1);
  return row != nullptr ? row->front() : "";
}

std::optional<Failure> prepareTables(Connection& connection, const Patience& patience) {
  const Reply reply = connection.execute("SELECT MAX(version) FROM lanyard_schema", patience);
  if (reply.failure && reply.failure->number != ER_NO_SUCH_TABLE) return reply.failure;
  const std::string found = valueOf(reply);
  if (found.empty()) return connection.execute(create_tables, patience).failure;
  if (found == version) return std::nullopt;
  return Failure{ErrorCode::protocol,
                 "has version " + printable(found) +
                     " in lanyard_schema, and this Lanyard knows only version " +
                     std::string(version) + ": upgrade Lanyard"};
}

}  // namespace

std::optional<Failure> prepareSchema(Connection& connection, const Patience& patience) {
  if (auto failure = prepareTables(connection, patience)) return failure;
  // Looking takes no lock, where inserting would queue behind every writer.
  const Reply clock =
      connection.execute("SELECT stamp FROM lanyard_clock WHERE namespace = @ns", patience);
  if (clock.failure || !valueOf(clock).empty()) return clock.failure;
  return connection.execute(create_clock, patience).failure;
}

}  // namespace lanyard::mysql
