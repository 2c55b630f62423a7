#include "objects/credential_sources.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "objects/credential_services.hpp"
#include "objects/profile.hpp"
#include "options/option.hpp"

namespace lanyard::objects {
namespace {

using options::invalid;

Result<S3Credentials> checked(const std::string& source, Result<S3Credentials> found) {
  if (!found.ok()) return found;
  if (found->access_key_id.empty() || found->secret_access_key.empty()) {
    return invalid(source + " must give both an access key id and a secret access key");
  }
  // These two travel in headers.
  if (std::ranges::any_of(found->access_key_id + found->session_token,
                          [](unsigned char byte) { return byte <= ' ' || byte > '~'; })) {
    return invalid(source + " gives a key id or token with a space or an unprintable character");
  }
  return found;
}

Result<S3Credentials> call(const std::function<Result<S3Credentials>()>& callback) {
  try {
    return callback();
  } catch (...) {
    return Error(ErrorCode::authentication, "the s3_credentials callback threw an exception");
  }
}

/// Nothing if the profile says nothing about credentials.
std::optional<Result<S3Credentials>> fromProfile(const Environment& environment) {
  const auto read = Profile::read(environment);
  if (!read.ok()) return read.error();
  const Profile& profile = *read;
  const std::string source = "the AWS profile \"" + printable(profile.name) + '"';
  const S3Credentials keys{profile["aws_access_key_id"], profile["aws_secret_access_key"],
                           profile["aws_session_token"]};
  const bool has_keys = !keys.access_key_id.empty() || !keys.secret_access_key.empty();
  if (has_keys && profile["role_arn"].empty()) return checked(source, keys);

  for (const char* setting : {"role_arn", "sso_session", "sso_start_url", "credential_process"}) {
    if (profile[setting].empty()) continue;
    return invalid(source + " uses " + setting +
                   ", which Lanyard does not support; export its keys, or set s3_credentials");
  }
  return std::nullopt;
}

}  // namespace

Result<S3Credentials> CredentialSources::operator()(Instant deadline) const {
  if (callback) return checked("the s3_credentials callback", call(callback));

  const S3Credentials exported{environment["AWS_ACCESS_KEY_ID"],
                               environment["AWS_SECRET_ACCESS_KEY"],
                               environment["AWS_SESSION_TOKEN"]};
  if (!exported.access_key_id.empty() || !exported.secret_access_key.empty()) {
    return checked("the environment (AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY)", exported);
  }
  if (!environment["AWS_WEB_IDENTITY_TOKEN_FILE"].empty()) {
    return checked("STS", askSts(environment, region, http, deadline));
  }
  if (auto saved = fromProfile(environment)) return std::move(*saved);
  if (namesContainerEndpoint(environment)) {
    return checked("the container's endpoint", askContainer(environment, http, deadline));
  }
  return Error(ErrorCode::authentication,
               "there are no credentials for S3: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
               "AWS_WEB_IDENTITY_TOKEN_FILE, an AWS profile, AWS_CONTAINER_CREDENTIALS_FULL_URI or "
               "the s3_credentials callback");
}

}  // namespace lanyard::objects
