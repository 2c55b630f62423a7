#include "stack/mariadb_server.hpp"

#include <unistd.h>

#include <sstream>
#include <stdexcept>

#include "base/text.hpp"

namespace lanyard::stack {
namespace {

/// Debian puts it in a folder that only root has on PATH.
std::string serverProgram() {
  return findProgram("mariadbd").value_or("/usr/sbin/mariadbd");
}

std::string accounts() {
  const std::string own = std::string(administrator) + "@'127.0.0.1'";
  const std::string user = std::string(MariaDbServer::user) + "@'127.0.0.1'";
  std::ostringstream sql;
  sql << "CREATE DATABASE IF NOT EXISTS " << MariaDbServer::database << ";\n"
      << "CREATE USER IF NOT EXISTS " << own << " IDENTIFIED BY '" << MariaDbServer::password
      << "';\nGRANT ALL ON *.* TO " << own << " WITH GRANT OPTION;\n"
      << "CREATE USER IF NOT EXISTS " << user << " IDENTIFIED BY '" << MariaDbServer::password
      << "';\nGRANT ALL ON " << MariaDbServer::database << ".* TO " << user << ";\n";
  return sql.str();
}

std::vector<std::string> command(std::string program, const TempFolder& folder) {
  std::vector<std::string> arguments{std::move(program),
                                     "--no-defaults",
                                     "--datadir=" + folder.file("data"),
                                     "--tmpdir=" + folder.path().string(),
                                     "--skip-name-resolve",
                                     "--innodb-log-file-size=8M"};
  if (::geteuid() == 0) arguments.emplace_back("--user=root");
  return arguments;
}

/// Installing takes several times as long as starting, so a process does it once.
std::string freshData() {
  static const auto installed = [] {
    auto folder = std::make_unique<TempFolder>();
    auto install = command("mariadb-install-db", *folder);
    install.insert(install.end(), {"--skip-test-db", "--debug-no-sync"});
    if (const Finished ended = run(install); ended.exit_code != 0) {
      throw std::runtime_error("mariadb-install-db failed: " + ended.errors);
    }
    return folder;
  }();
  return installed->file("data");
}

}  // namespace

MariaDbServer::MariaDbServer(MariaDbSettings settings) : settings_(std::move(settings)) {
  if (!std::filesystem::exists(serverProgram()) || !findProgram("mariadb")) {
    throw std::runtime_error(
        "MariaDB needs mariadbd and mariadb: on Debian and Ubuntu, install the packages "
        "mariadb-server-core and mariadb-client-core");
  }
  std::filesystem::copy(freshData(), folder().file("data"),
                        std::filesystem::copy_options::recursive);
  restart();
}

std::string MariaDbServer::url(const Address& through) const {
  return std::string(settings_.tls ? "mysqls://" : "mysql://") + user + ":" + password + "@" +
         through.toString() + "/" + database;
}

std::vector<std::string> MariaDbServer::clientCommand() const {
  return {"mariadb",
          "--no-defaults",
          "--batch",
          "--skip-column-names",
          "--skip-ssl",
          "--host=" + address().host,
          "--port=" + std::to_string(address().port),
          std::string("--user=") + administrator,
          std::string("--password=") + password,
          database};
}

MariaDbServer::Rows MariaDbServer::query(std::string_view sql) const {
  const Finished client = run(clientCommand(), {.input = std::string(sql)});
  if (client.exit_code != 0) throw std::runtime_error("MariaDB said: " + client.errors);
  auto lines = split(client.output, '\n');
  lines.pop_back();
  Rows rows;
  for (const auto line : lines) {
    const auto values = split(line, '\t');
    rows.emplace_back(values.begin(), values.end());
  }
  return rows;
}

std::int64_t MariaDbServer::status(std::string_view name) const {
  return std::stoll(query("SHOW GLOBAL STATUS LIKE '" + std::string(name) + "'").at(0).at(1));
}

std::unique_ptr<Process> MariaDbServer::launch() const {
  auto arguments = command(serverProgram(), folder());
  arguments.insert(
      arguments.end(),
      {"--bind-address=" + address().host, "--port=" + std::to_string(address().port),
       "--socket=" + folder().file("socket"), "--max-connections=1000",
       "--innodb-log-file-size=64M", "--init-file=" + folder().write("accounts.sql", accounts())});
  if (const auto& tls = settings_.tls) {
    arguments.insert(arguments.end(), {"--ssl-ca=" + tls->ca_file, "--ssl-cert=" + tls->cert_file,
                                       "--ssl-key=" + tls->key_file});
  }
  arguments.insert(arguments.end(), settings_.arguments.begin(), settings_.arguments.end());
  return std::make_unique<Process>(arguments);
}

bool MariaDbServer::ready() const {
  return !query("SELECT 1").empty();
}

}  // namespace lanyard::stack
