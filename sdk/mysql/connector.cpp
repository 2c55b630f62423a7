#include "mysql/connector.hpp"

#include <fcntl.h>
#include <mysql.h>
#include <poll.h>

#include <cerrno>
#include <csignal>
#include <memory>
#include <mutex>
#include <new>

namespace lanyard::mysql {
namespace {

// Not `dialog`, which prompts on the terminal, and a password in the clear only within TLS.
constexpr std::string_view hashing_plugins =
    "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519,parsec";

struct Dialling {
  const Connector::SocketWatcher& watcher;
  int timeout_ms;
};

// The connector's hook has no argument of ours.
thread_local const Dialling* dialling = nullptr;

/// Stands in for the connector's poll, because only this sees a socket before it is connected.
int waitForSocket(my_socket socket, my_bool to_read, int /*timeout*/) {
  int timeout_ms = -1;
  if (dialling != nullptr && to_read == 0) {
    ::fcntl(socket, F_SETFD, FD_CLOEXEC);
    if (!dialling->watcher(socket)) return -1;
    timeout_ms = dialling->timeout_ms;
  }
  pollfd wanted{socket, static_cast<short>(to_read != 0 ? POLLIN : POLLOUT), 0};
  int ready = 0;
  do {
    ready = ::poll(&wanted, 1, timeout_ms);
  } while (ready < 0 && errno == EINTR);
  if (ready == 0) errno = ETIMEDOUT;
  return ready;
}

/// The connector's first use makes the whole process ignore SIGPIPE.
void startLibrary() {
  struct sigaction applications{};
  ::sigaction(SIGPIPE, nullptr, &applications);
  mysql_library_init(0, nullptr, nullptr);
  ::sigaction(SIGPIPE, &applications, nullptr);
}

Rows rowsOf(MYSQL_RES* result) {
  Rows rows;
  const unsigned columns = mysql_num_fields(result);
  while (const MYSQL_ROW values = mysql_fetch_row(result)) {
    const unsigned long* const lengths = mysql_fetch_lengths(result);
    Row& row = rows.emplace_back(columns);
    for (unsigned column = 0; column < columns; ++column) {
      if (values[column] != nullptr) row[column].assign(values[column], lengths[column]);
    }
  }
  return rows;
}

}  // namespace

Connector::Connector() {
  static std::once_flag started;
  std::call_once(started, startLibrary);
  handle_ = mysql_init(nullptr);
  if (handle_ == nullptr) throw std::bad_alloc();
}

Connector::~Connector() {
  mysql_close(handle_);
}

bool Connector::configure(const Target& target) {
  const auto set = [this](mysql_option option, const void* value) {
    return mysql_optionsv(handle_, option, value) == 0;
  };
  const unsigned tcp = MYSQL_PROTOCOL_TCP;
  const unsigned off = 0;
  const my_bool tls = target.url.tls ? 1 : 0;
  const std::string plugins =
      std::string(hashing_plugins) + (target.url.tls ? ",mysql_clear_password" : "");
  // Without verification, "enforce" falls back to plain text.
  return set(MYSQL_OPT_PROTOCOL, &tcp) && set(MYSQL_OPT_LOCAL_INFILE, &off) &&
         set(MYSQL_SET_CHARSET_NAME, "utf8mb4") &&
         set(MARIADB_OPT_RESTRICTED_AUTH, plugins.c_str()) &&
         mysql_optionsv(handle_, MARIADB_OPT_IO_WAIT, &waitForSocket) == 0 &&
         set(MYSQL_OPT_SSL_ENFORCE, &tls) && set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &tls) &&
         (!target.url.tls || set(MARIADB_OPT_TLS_VERSION, "TLSv1.2,TLSv1.3")) &&
         (target.ca_file.empty() || set(MYSQL_OPT_SSL_CA, target.ca_file.c_str()));
}

Reply Connector::connect(const Target& target, const SocketWatcher& watcher) {
  if (!configure(target)) {
    return {{}, Failure{ErrorCode::invalid_option, "needs MariaDB Connector/C 3.3 or later"}};
  }
  const JournalUrl& url = target.url;
  const Dialling attempt{watcher, static_cast<int>(target.dial_timeout.count())};
  dialling = &attempt;
  const bool connected =
      mysql_real_connect(handle_, url.address.host.c_str(), url.user.c_str(), url.password.c_str(),
                         url.database.c_str(), url.address.port, nullptr,
                         CLIENT_MULTI_STATEMENTS) != nullptr;
  dialling = nullptr;
  if (!connected) return {{}, lastFailure(Phase::connecting)};
  return {};
}

Reply Connector::execute(const std::string& sql) {
  constexpr int no_more_results = -1;
  Reply reply;
  int status = mysql_real_query(handle_, sql.data(), sql.size()) == 0 ? 0 : 1;
  for (; status == 0; status = mysql_next_result(handle_)) {
    if (mysql_field_count(handle_) == 0) continue;
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(
        mysql_store_result(handle_), mysql_free_result);
    if (!result) break;
    reply.results.push_back(rowsOf(result.get()));
  }
  if (status != no_more_results) reply.failure = lastFailure(Phase::connected);
  return reply;
}

Failure Connector::lastFailure(Phase phase) const {
  return classify(mysql_errno(handle_), mysql_error(handle_), phase);
}

}  // namespace lanyard::mysql
