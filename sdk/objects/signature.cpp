#include "objects/signature.hpp"

#include <array>
#include <ctime>

#include "base/text.hpp"
#include "objects/sha256.hpp"
#include "options/url_text.hpp"

namespace lanyard::objects {
namespace {

using options::escape;

std::string escapePath(std::string_view path) {
  std::string escaped;
  for (const auto segment : split(path, '/')) escaped.append(escape(segment)) += '/';
  escaped.pop_back();
  return escaped;
}

}  // namespace

std::string formatQuery(const Query& query) {
  std::string text;
  for (const auto& [name, value] : query) {
    text.append(text.empty() ? "" : "&").append(escape(name)).append("=").append(escape(value));
  }
  return text;
}

std::string formatUtc(std::chrono::system_clock::time_point time, const char* format) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm calendar{};
  gmtime_r(&seconds, &calendar);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &calendar)};
}

std::string RequestHead::target() const {
  return escapePath(path) + (query.empty() ? "" : "?") + formatQuery(query);
}

std::string authorization(const RequestHead& request, const S3Credentials& credentials,
                          const std::string& region) {
  std::string canonical =
      request.method + '\n' + escapePath(request.path) + '\n' + formatQuery(request.query) + '\n';
  std::string names;
  for (const auto& [name, value] : request.headers) {
    canonical.append(name).append(":").append(value) += '\n';
    names.append(names.empty() ? "" : ";") += name;
  }
  canonical += '\n' + names + '\n' + request.headers.at("x-amz-content-sha256");

  const std::string& time = request.headers.at("x-amz-date");
  const std::string scope = time.substr(0, time.find('T')) + '/' + region + "/s3/aws4_request";
  std::string key = "AWS4" + credentials.secret_access_key;
  for (const auto part : split(scope, '/')) key = hmacSha256(key, part);

  const std::string algorithm = "AWS4-HMAC-SHA256";
  const std::string message = algorithm + '\n' + time + '\n' + scope + '\n' + sha256Hex(canonical);
  return algorithm + " Credential=" + credentials.access_key_id + '/' + scope +
         ",SignedHeaders=" + names + ",Signature=" + hex(hmacSha256(key, message));
}

void sign(RequestHead& request, const S3Credentials& credentials, const std::string& region,
          std::chrono::system_clock::time_point now) {
  request.headers["x-amz-date"] = formatUtc(now, signature_time_format);
  if (!credentials.session_token.empty()) {
    request.headers["x-amz-security-token"] = credentials.session_token;
  }
  std::string signature = authorization(request, credentials, region);
  request.headers["authorization"] = std::move(signature);
}

}  // namespace lanyard::objects
