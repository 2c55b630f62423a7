#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>

#include "lanyard/options.hpp"

/// AWS Signature Version 4, as S3 uses it.
namespace lanyard::objects {

/// Names are in lower case.
using Headers = std::map<std::string, std::string>;
/// Names and values are not escaped.
using Query = std::map<std::string, std::string>;

/// What a signature covers.
struct RequestHead {
  std::string method;
  std::string path;  ///< Not escaped.
  Query query{};
  Headers headers{};

  /// The path and the query, in the one spelling that every server signs alike.
  [[nodiscard]] std::string target() const;
};

/// The Authorization header for a request that has `host`, `x-amz-content-sha256` and `x-amz-date`.
std::string authorization(const RequestHead& request, const S3Credentials& credentials,
                          const std::string& region);

/// Adds the date, the session token and the signature to a request that has the other two.
void sign(RequestHead& request, const S3Credentials& credentials, const std::string& region,
          std::chrono::system_clock::time_point now);

/// `name=value&...`, escaped and in order.
std::string formatQuery(const Query& query);

/// In UTC, by a format of strftime.
std::string formatUtc(std::chrono::system_clock::time_point time, const char* format);

inline constexpr const char* signature_time_format = "%Y%m%dT%H%M%SZ";

}  // namespace lanyard::objects
