#pragma once

#include <string>

#include "lanyard/options.hpp"
#include "objects/environment.hpp"
#include "options/http_url.hpp"

namespace lanyard::objects {

/// Where a bucket's requests go, and the region that they are signed for.
struct BucketAddress {
  /// From the options, else the environment, else the AWS profile. Contacts nothing.
  static Result<BucketAddress> find(const std::string& bucket, const Options& options,
                                    const Environment& environment);

  HttpUrl server;
  std::string path;  ///< Of the bucket: not escaped, and empty if the host names the bucket.
  std::string region;
};

/// Where web identity tokens are exchanged.
Result<HttpUrl> stsEndpoint(const std::string& region, const Environment& environment);

}  // namespace lanyard::objects
