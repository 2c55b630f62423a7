#pragma once

#include <string>
#include <string_view>

#include "lanyard/address.hpp"

namespace lanyard {

/// The `s3_endpoint` option, or another service's address.
struct HttpUrl {
  bool tls = true;
  Address address;
  std::string target{};  ///< The path and query, escaped. Empty, or starts with a slash.

  /// As the Host header has it: without the scheme's usual port.
  [[nodiscard]] std::string authority() const;
  /// Such as `https://host`.
  [[nodiscard]] std::string origin() const { return (tls ? "https://" : "http://") + authority(); }
};

/// Reads `http[s]://host[:port][/path][?query]`. The error quotes nothing of the text.
Result<HttpUrl> parseHttpUrl(std::string_view url);

/// The same without a query, and with no slash left at the end of the path.
Result<HttpUrl> parseEndpoint(std::string_view url);

/// Whether the text can be a region's name, and so be part of a host name.
bool isRegion(std::string_view name);

}  // namespace lanyard
