#pragma once

#include <string>
#include <string_view>

#include "lanyard/address.hpp"

namespace lanyard {

/// The `journal` option, with its percent-escapes decoded.
struct JournalUrl {
  Address address;
  std::string user;
  std::string password;
  std::string database;
  bool tls = false;  ///< With the server's certificate and name verified.
};

/// Reads `mysql://user[:password]@host[:port]/database`, or the same with `mariadb`, or with
/// `mysqls` or `mariadbs` for TLS. The error quotes nothing of the text.
Result<JournalUrl> parseJournalUrl(std::string_view url);

bool isJournalScheme(std::string_view scheme);

}  // namespace lanyard
