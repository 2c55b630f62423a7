#include "mysql/failure.hpp"

#include <errmsg.h>
#include <mysqld_error.h>

#include <algorithm>

#include "base/random.hpp"
#include "base/text.hpp"

namespace lanyard::mysql {
namespace {

// MySQL's, which the connector's headers lack or give another meaning.
constexpr unsigned mysql_account_locked = 3118;
constexpr unsigned mysql_tls_required = 3159;
constexpr unsigned mysql_idle_too_long = 4031;

constexpr std::size_t longest_text = 300;

ErrorCode codeOf(unsigned number, Phase phase) {
  switch (number) {
    case ER_ACCESS_DENIED_ERROR:
    case ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
    case ER_DBACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
    case ER_HOST_NOT_PRIVILEGED:
    case ER_MUST_CHANGE_PASSWORD:
    case ER_MUST_CHANGE_PASSWORD_LOGIN:
    case ER_ACCOUNT_HAS_BEEN_LOCKED:
    case mysql_account_locked:
    case CR_AUTH_PLUGIN_CANNOT_LOAD:
    case CR_PLUGIN_NOT_ALLOWED:
      return ErrorCode::authentication;
    case ER_BAD_DB_ERROR:
    case ER_WRONG_DB_NAME:
      return ErrorCode::invalid_option;
    case mysql_tls_required:
      return ErrorCode::tls;
    // The connector also reports the loss of an encrypted connection so.
    case CR_SSL_CONNECTION_ERROR:
      return phase == Phase::connecting ? ErrorCode::tls : ErrorCode::unavailable;
    case CR_VERSION_ERROR:
    case CR_MALFORMED_PACKET:
      return ErrorCode::protocol;
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_BAD_NULL_ERROR:
      return ErrorCode::timeout;  // A batch that came too late.
    case ER_DUP_ENTRY:            // Another copy of the batch came first.
    case ER_LOCK_DEADLOCK:
    case ER_CON_COUNT_ERROR:
    case ER_TOO_MANY_USER_CONNECTIONS:
    case ER_USER_LIMIT_REACHED:
    case ER_SERVER_SHUTDOWN:
    case ER_QUERY_INTERRUPTED:
    case ER_CONNECTION_KILLED:
    case ER_NET_READ_ERROR:
    case ER_NET_READ_INTERRUPTED:
    case ER_NET_ERROR_ON_WRITE:
    case ER_NET_WRITE_INTERRUPTED:
    case mysql_idle_too_long:
      return ErrorCode::unavailable;
    default:
      return IS_MYSQL_ERROR(number) || IS_MARIADB_ERROR(number) ? ErrorCode::unavailable
                                                                : ErrorCode::store;
  }
}

/// Whether the server itself says that a statement failed. The connector or a proxy cannot know.
bool refusesStatement(unsigned number, ErrorCode code) {
  if (number == ER_LOCK_DEADLOCK || number == ER_DUP_ENTRY) return true;
  return number >= ER_ERROR_FIRST && number < CR_MIN_ERROR && code != ErrorCode::unavailable;
}

}  // namespace

Error Failure::toError(const Address& server, Outcome outcome) const {
  return {code, "the journal at " + printable(server.toString()) + " " + message, outcome};
}

Failure classify(unsigned number, std::string_view text, Phase phase) {
  if (number == ER_OPTION_PREVENTS_STATEMENT || number == ER_READ_ONLY_MODE) {
    return readOnlyServer();
  }
  const ErrorCode code = codeOf(number, phase);
  const std::string why = number == ER_BAD_NULL_ERROR ? "was locked or busy until the deadline"
                                                      : "failed: " + printable(text, longest_text);
  return {.code = code,
          .message = why + " (error " + std::to_string(number) + ")",
          // A handshake also fails when the server stops in the middle of it.
          .transient = code == ErrorCode::unavailable || code == ErrorCode::timeout ||
                       code == ErrorCode::tls,
          .unanswered = !refusesStatement(number, code),
          .number = number};
}

Failure silence() {
  return {.code = ErrorCode::timeout,
          .message = "did not answer in time (see timeout)",
          .transient = true,
          .unanswered = true};
}

Failure closedJournal() {
  return {.code = ErrorCode::closed, .message = "is closed", .unanswered = true};
}

Failure readOnlyServer() {
  // After a failover the name will lead to the new primary.
  return {.code = ErrorCode::store,
          .message = "is read-only: option journal must name the primary",
          .transient = true};
}

Failure unreadableReply() {
  return {.code = ErrorCode::protocol,
          .message = "has rows that are damaged, or that Lanyard did not write",
          .unanswered = true};
}

Failure outOfResources(const std::exception& thrown) {
  return {.code = ErrorCode::overloaded,
          .message = "cannot be used: " + printable(thrown.what()),
          .unanswered = true};
}

std::chrono::milliseconds backoff(unsigned failures) {
  if (failures <= 1) return {};
  const unsigned most = 4U << std::min(failures, 6U);
  return std::chrono::milliseconds(most / 2 + randomNumber() % (most / 2));
}

}  // namespace lanyard::mysql
