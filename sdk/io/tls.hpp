#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <vector>

#include "lanyard/options.hpp"

namespace lanyard::io {

/// Null means plain TCP.
using TlsContext = std::shared_ptr<SSL_CTX>;

/// Loads the certificates that the options name.
Result<TlsContext> makeTlsContext(const Options& options);

/// Whether the certificate is for one of these host names or IP addresses.
bool certifiesAny(X509* certificate, const std::vector<std::string>& names);

}  // namespace lanyard::io
