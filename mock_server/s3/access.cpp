#include "s3/access.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "objects/sha256.hpp"
#include "options/url_text.hpp"

namespace lanyard::mock::s3 {
namespace {

constexpr std::chrono::minutes most_skew(15);

/// The value of `name=` in an Authorization header.
std::string_view part(std::string_view authorization, std::string_view name) {
  for (const auto piece : split(options::cut(authorization, ' ').second, ',')) {
    const auto [found, value] = options::cut(trim(piece), '=');
    if (found == name) return value;
  }
  return {};
}

/// The request with only the headers that it says are signed. Nothing if one that must be is not.
std::optional<objects::RequestHead> signedPart(const Request& request, std::string_view names) {
  objects::RequestHead head{request.head.method, request.head.path, request.head.query};
  for (const auto name : split(names, ';')) {
    head.headers.emplace(name, request.header(std::string(name)));
  }
  for (const auto& [name, value] : request.head.headers) {
    if ((name == "host" || name.starts_with("x-amz-")) && !head.headers.contains(name)) {
      return std::nullopt;
    }
  }
  return head;
}

/// The format's order is that of time.
bool isRecent(const std::string& time, Time now) {
  return time >= objects::formatUtc(now - most_skew, objects::signature_time_format) &&
         time <= objects::formatUtc(now + most_skew, objects::signature_time_format);
}

}  // namespace

std::optional<Reply> Access::check(const Request& request, Time now) const {
  const std::string authorization = request.header("authorization");
  const std::string time = request.header("x-amz-date");
  const std::string payload = request.header("x-amz-content-sha256");
  if (authorization.empty() || time.empty()) return refusal(403, "AccessDenied");
  if (payload.empty()) return refusal(400, "InvalidRequest");

  const auto scope = split(part(authorization, "Credential"), '/');
  if (scope.size() != 5 || scope[2] != region) {
    return refusal(400, "AuthorizationHeaderMalformed", element("Region", region));
  }
  const auto has_key = [&](const S3Credentials& each) { return each.access_key_id == scope[0]; };
  if (std::ranges::none_of(issued, has_key)) return refusal(403, "InvalidAccessKeyId");
  const auto signer = std::find_if(issued.rbegin(), issued.rend(), [&](const S3Credentials& each) {
    return has_key(each) && each.session_token == request.header("x-amz-security-token");
  });
  if (signer == issued.rend()) return refusal(400, "InvalidToken");
  if (!isRecent(time, now)) return refusal(403, "RequestTimeTooSkewed");

  const auto head = signedPart(request, part(authorization, "SignedHeaders"));
  if (!head) return refusal(403, "AccessDenied");
  const std::string expected = objects::authorization(*head, *signer, region);
  if (part(authorization, "Signature") != part(expected, "Signature")) {
    return refusal(403, "SignatureDoesNotMatch");
  }
  if (signer != issued.rbegin() || now >= signer->expires_at.value_or(Time::max())) {
    return refusal(400, "ExpiredToken");
  }
  if (payload != "UNSIGNED-PAYLOAD" && payload != objects::sha256Hex(request.body)) {
    return refusal(400, "XAmzContentSHA256Mismatch");
  }
  return std::nullopt;
}

}  // namespace lanyard::mock::s3
