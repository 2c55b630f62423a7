#include "stack/store_server.hpp"

#include <iomanip>
#include <sstream>
#include <stdexcept>

#include "base/text.hpp"

namespace lanyard::stack {

std::string programOf(Engine engine) {
  return std::string(toString(engine)) + "-server";
}

std::string configWord(std::string_view bytes) {
  std::ostringstream out;
  out << '"' << std::hex << std::setfill('0');
  for (const char byte : bytes) out << "\\x" << std::setw(2) << +static_cast<unsigned char>(byte);
  out << '"';
  return out.str();
}

std::string urlOf(const std::vector<Address>& nodes, std::string_view scheme) {
  std::string hosts;
  for (const Address& node : nodes) hosts += (hosts.empty() ? "" : ",") + node.toString();
  return std::string(scheme) + "://" + hosts;
}

namespace {

void writeAccounts(std::ostream& out, const StoreSettings& settings) {
  if (settings.password.empty()) return;
  const std::string password = configWord(">" + settings.password);
  out << "user " << administrator << " on " << password << " ~* &* +@all\n"
      << "masteruser " << administrator << "\nmasterauth " << configWord(settings.password) << '\n';
  if (settings.user.empty()) {
    out << "requirepass " << configWord(settings.password) << '\n';
  } else {
    out << "user default off\n"
        << "user " << configWord(settings.user) << " on " << password << ' ' << settings.permissions
        << '\n';
  }
}

void writeTls(std::ostream& out, const TlsSettings& tls, std::uint16_t port) {
  out << "tls-port " << port << "\ntls-ca-cert-file " << configWord(tls.ca_file)
      << "\ntls-cert-file " << configWord(tls.cert_file) << "\ntls-key-file "
      << configWord(tls.key_file) << "\ntls-auth-clients "
      << (tls.require_client_certificate ? "yes" : "no") << '\n';
}

}  // namespace

std::string_view toString(Engine engine) noexcept {
  return engine == Engine::redis ? "redis" : "valkey";
}

std::ostream& operator<<(std::ostream& out, Engine engine) {
  return out << toString(engine);
}

std::optional<std::string> findServer(Engine engine) {
  return findProgram(programOf(engine));
}

StoreServer::StoreServer(StoreSettings settings) : settings_(std::move(settings)) {
  if (!settings_.user.empty() && settings_.password.empty()) {
    throw std::runtime_error("an ACL user needs a password");
  }
  if (!findServer(settings_.engine)) {
    const std::string program = programOf(settings_.engine);
    throw std::runtime_error(program + " is not on PATH: install version 7.0 or later (on Debian " +
                             "and Ubuntu, the package " + program + ")");
  }
  if (settings_.tls) tls_port_.emplace();
  config_file_ = folder().write("server.conf", configuration());
  restart();
}

std::string StoreServer::configuration() const {
  std::ostringstream out;
  out << "bind " << address().host << "\nport " << address().port << "\ndir "
      << configWord(folder().path().string()) << "\nappendonly yes\nsave \"\"\n"
      << "repl-diskless-sync-delay 0\nrepl-backlog-size 64mb\nhash-max-listpack-value 1024\n";
  writeAccounts(out, settings_);
  if (settings_.tls) writeTls(out, *settings_.tls, tlsAddress().port);
  for (const auto& line : settings_.config) out << line << '\n';
  return out.str();
}

std::unique_ptr<Process> StoreServer::launch() const {
  std::vector<std::string> arguments{programOf(settings_.engine), config_file_};
  if (primary_) {
    arguments.insert(arguments.end(),
                     {"--replicaof", primary_->host, std::to_string(primary_->port)});
  }
  return std::make_unique<Process>(arguments);
}

bool StoreServer::ready() const {
  return info("process_id") == std::to_string(process().pid()) && info("loading") != "1";
}

std::string StoreServer::url() const {
  return "redis://" + address().toString();
}

Address StoreServer::tlsAddress() const {
  if (!tls_port_) throw std::runtime_error("the server was started without TLS");
  return tls_port_->address();
}

std::string StoreServer::tlsUrl() const {
  return "rediss://" + tlsAddress().toString();
}

Shell StoreServer::shell() const {
  Shell shell(address());
  if (!settings_.password.empty()) shell.require({"AUTH", administrator, settings_.password});
  return shell;
}

std::string StoreServer::info(std::string_view field) const {
  const std::string text = shell().require({"INFO", "everything"}).text();
  const std::string prefix = std::string(field) + ':';
  for (const auto line : split(text, '\n')) {
    if (line.starts_with(prefix)) return std::string(trim(line.substr(prefix.size())));
  }
  return {};
}

bool StoreServer::durable() const {
  return info("aof_rewrite_scheduled") == "0" && info("aof_rewrite_in_progress") == "0";
}

bool StoreServer::acknowledgedBy(std::int64_t replicas) const {
  // A replica is listed as online before it is sent writes. This write needs no key, and Lanyard
  // has no functions to lose.
  Shell primary = shell();
  primary.require({"FUNCTION", "FLUSH"});
  return primary.require({"WAIT", std::to_string(replicas), "100"}).integer() >= replicas;
}

void StoreServer::follow(std::optional<Address> primary) {
  primary_ = std::move(primary);
  if (!live()) return;
  shell().require(primary_ ? Command{"REPLICAOF", primary_->host, std::to_string(primary_->port)}
                           : Command{"REPLICAOF", "NO", "ONE"});
}

}  // namespace lanyard::stack
