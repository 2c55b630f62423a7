#include "io/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <system_error>

#include "base/text.hpp"

namespace lanyard::io {
namespace {

Error cannotLoad(const char* option, const std::string& file) {
  const unsigned long code = ERR_peek_error();
  const char* const reason = ERR_reason_error_string(code);
  const std::string why = ERR_SYSTEM_ERROR(code)
                              ? std::generic_category().message(ERR_GET_REASON(code))
                              : std::string(reason != nullptr ? reason : "not a PEM file");
  ERR_clear_error();
  return {ErrorCode::invalid_option,
          std::string(option) + ": cannot use \"" + printable(file) + "\": " + why};
}

}  // namespace

Result<TlsContext> makeTlsContext(const Options& options) {
  if (!options.tls) return TlsContext();
  ERR_clear_error();
  TlsContext context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  SSL_CTX* const settings = context.get();
  if (settings == nullptr) return Error(ErrorCode::tls, "OpenSSL cannot make a TLS context");
  SSL_CTX_set_min_proto_version(settings, TLS1_2_VERSION);
  SSL_CTX_set_verify(settings, options.tls_verify ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, nullptr);
  // Without this, an encrypted key makes OpenSSL prompt on the terminal.
  SSL_CTX_set_default_passwd_cb(settings, [](char*, int, int, void*) { return 0; });

  if (options.tls_ca_file.empty()) {
    SSL_CTX_set_default_verify_paths(settings);
  } else if (SSL_CTX_load_verify_file(settings, options.tls_ca_file.c_str()) != 1) {
    return cannotLoad("tls_ca_file", options.tls_ca_file);
  }
  if (options.tls_cert_file.empty()) return context;

  if (SSL_CTX_use_certificate_chain_file(settings, options.tls_cert_file.c_str()) != 1) {
    return cannotLoad("tls_cert_file", options.tls_cert_file);
  }
  if (SSL_CTX_use_PrivateKey_file(settings, options.tls_key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(settings) != 1) {
    return cannotLoad("tls_key_file", options.tls_key_file);
  }
  return context;
}

bool certifiesAny(X509* certificate, const std::vector<std::string>& names) {
  return certificate != nullptr && std::ranges::any_of(names, [&](const std::string& name) {
           constexpr int not_an_ip_address = -2;
           const int as_ip = X509_check_ip_asc(certificate, name.c_str(), 0);
           if (as_ip != not_an_ip_address) return as_ip == 1;
           return X509_check_host(certificate, name.data(), name.size(),
                                  X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS, nullptr) == 1;
         });
}

}  // namespace lanyard::io
