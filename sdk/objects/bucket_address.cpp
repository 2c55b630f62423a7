#include "objects/bucket_address.hpp"

#include <algorithm>
#include <vector>

#include "objects/profile.hpp"
#include "options/option.hpp"
#include "options/url_text.hpp"

namespace lanyard::objects {
namespace {

using options::invalid;

struct Setting {
  std::string source;
  std::string value;
};

Setting variable(const Environment& environment, const char* name) {
  return {name, environment[name]};
}

/// The first that has a value, or else the last.
Setting firstSet(const std::vector<Setting>& settings) {
  return *std::find_if(settings.begin(), settings.end() - 1,
                       [](const Setting& setting) { return !setting.value.empty(); });
}

Result<HttpUrl> endpointFrom(const Setting& setting) {
  auto endpoint = parseEndpoint(setting.value);
  if (!endpoint.ok()) return invalid(setting.source + ": " + endpoint.error().message);
  return endpoint;
}

HttpUrl onAws(const std::string& service, const std::string& region) {
  const char* const domain = region.starts_with("cn-") ? ".amazonaws.com.cn" : ".amazonaws.com";
  return {.tls = true, .address = {service + '.' + region + domain, 443}};
}

}  // namespace

Result<BucketAddress> BucketAddress::find(const std::string& bucket, const Options& options,
                                          const Environment& environment) {
  Setting region = firstSet({{"option s3_region", options.s3_region},
                             variable(environment, "AWS_REGION"),
                             variable(environment, "AWS_DEFAULT_REGION")});
  Setting endpoint = firstSet({{"option s3_endpoint", options.s3_endpoint},
                               variable(environment, "AWS_ENDPOINT_URL_S3"),
                               variable(environment, "AWS_ENDPOINT_URL")});
  if (region.value.empty() || endpoint.value.empty()) {
    const auto profile = Profile::read(environment);
    if (!profile.ok()) return profile.error();
    region =
        firstSet({region, {"the AWS profile's region", (*profile)["region"]}, {"", "us-east-1"}});
    endpoint = firstSet({endpoint, {"the AWS profile's endpoint_url", (*profile)["endpoint_url"]}});
  }
  if (!isRegion(region.value)) return invalid(region.source + " is not a region's name");

  if (!endpoint.value.empty()) {
    const auto server = endpointFrom(endpoint);
    if (!server.ok()) return server.error();
    return BucketAddress{*server, options::unescape(server->target) + '/' + bucket, region.value};
  }
  // AWS's certificates cover one label before the service's name.
  if (bucket.find_first_of("._") != std::string::npos) {
    return BucketAddress{onAws("s3", region.value), '/' + bucket, region.value};
  }
  return BucketAddress{onAws(bucket + ".s3", region.value), "", region.value};
}

Result<HttpUrl> stsEndpoint(const std::string& region, const Environment& environment) {
  const Setting endpoint = firstSet(
      {variable(environment, "AWS_ENDPOINT_URL_STS"), variable(environment, "AWS_ENDPOINT_URL")});
  if (endpoint.value.empty()) return onAws("sts", region);
  return endpointFrom(endpoint);
}

}  // namespace lanyard::objects
