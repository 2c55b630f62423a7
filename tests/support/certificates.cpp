#include "support/certificates.hpp"

#include <arpa/inet.h>

#include <stdexcept>

#include "base/random.hpp"
#include "stack/process.hpp"

namespace lanyard::test {
namespace {

bool isIpAddress(const std::string& name) {
  in6_addr parsed{};
  return ::inet_pton(AF_INET, name.c_str(), &parsed) == 1 ||
         ::inet_pton(AF_INET6, name.c_str(), &parsed) == 1;
}

}  // namespace

Authority::Authority()
    : own_(create({"-addext", "basicConstraints=critical,CA:TRUE", "-addext",
                   "keyUsage=critical,keyCertSign"})) {}

Certificate Authority::create(const std::vector<std::string>& options) {
  const std::string name = std::to_string(randomNumber());
  Certificate made{folder_.file(name + ".crt"), folder_.file(name + ".key")};
  // clang-format off
  std::vector<std::string> command{
      "openssl", "req", "-x509", "-config", "/dev/null", "-days", "2", "-subj", "/CN=test-" + name,
      "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc",
      "-out", made.cert_file, "-keyout", made.key_file};
  // clang-format on
  command.insert(command.end(), options.begin(), options.end());
  const auto finished = stack::run(command);
  if (finished.exit_code != 0) throw std::runtime_error("openssl failed: " + finished.errors);
  return made;
}

Certificate Authority::issue(const std::string& extension) {
  return create({"-CA", own_.cert_file, "-CAkey", own_.key_file, "-addext", extension});
}

Certificate Authority::issueServer(const std::vector<std::string>& names) {
  std::string list;
  for (const auto& name : names) {
    if (!list.empty()) list += ',';
    list += (isIpAddress(name) ? "IP:" : "DNS:") + name;
  }
  return issue("subjectAltName=" + list);
}

Certificate Authority::issueClient() {
  return issue("extendedKeyUsage=clientAuth");
}

stack::TlsSettings Authority::serverSettings(const std::vector<std::string>& names,
                                             bool require_client_certificate) {
  const Certificate server = issueServer(names);
  return {caFile(), server.cert_file, server.key_file, require_client_certificate};
}

}  // namespace lanyard::test
