#pragma once

#include <string>
#include <vector>

#include "stack/files.hpp"
#include "stack/store_server.hpp"

namespace lanyard::test {

struct Certificate {
  std::string cert_file;
  std::string key_file;
};

/// A throw-away certificate authority. Its files, and those that it issues, go when it does.
class Authority {
 public:
  Authority();

  [[nodiscard]] const std::string& caFile() const noexcept { return own_.cert_file; }

  /// For these host names and IP addresses.
  Certificate issueServer(const std::vector<std::string>& names);
  Certificate issueClient();
  /// For StoreSettings::tls, with a new certificate for `names`.
  stack::TlsSettings serverSettings(const std::vector<std::string>& names,
                                    bool require_client_certificate = false);

 private:
  Certificate create(const std::vector<std::string>& options);
  Certificate issue(const std::string& extension);

  stack::TempFolder folder_;
  Certificate own_;
};

}  // namespace lanyard::test
