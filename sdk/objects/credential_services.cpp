#include "objects/credential_services.hpp"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "objects/bucket_address.hpp"
#include "objects/xml.hpp"
#include "options/file.hpp"
#include "options/option.hpp"

namespace lanyard::objects {
namespace {

using options::invalid;
using Time = std::chrono::system_clock::time_point;

const char* const relative_uri = "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI";
const char* const full_uri = "AWS_CONTAINER_CREDENTIALS_FULL_URI";

/// RFC 3339. A fraction of a second is dropped.
std::optional<Time> parseExpiry(const std::string& text) {
  std::tm calendar{};
  const char* rest = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &calendar);
  if (rest == nullptr) return std::nullopt;
  rest += std::strspn(rest, ".0123456789");
  if (*rest != '\0' && ::strptime(rest, "%z", &calendar) == nullptr) return std::nullopt;
  const auto offset = calendar.tm_gmtoff;
  // The clock's range ends in 2262, and some services say "never" with the year 9999.
  constexpr std::time_t year_2200 = 7'258'118'400;
  return Time::clock::from_time_t(
      std::clamp<std::time_t>(::timegm(&calendar) - offset, 0, year_2200));
}

/// `field` looks a name up in the reply.
template <typename Field>
Result<S3Credentials> readCredentials(const std::string& service, const char* token_name,
                                      Field field) {
  const std::string expiry = field("Expiration");
  S3Credentials credentials{field("AccessKeyId"), field("SecretAccessKey"), field(token_name),
                            parseExpiry(expiry)};
  if (credentials.access_key_id.empty() || (!expiry.empty() && !credentials.expires_at)) {
    return Error(ErrorCode::protocol, service + " sent a reply that is not a set of credentials");
  }
  return credentials;
}

/// The body of a successful reply. No other body is quoted, since it may repeat the token.
Result<std::string> ask(const std::string& service, const HttpRequest& request, HttpClient& http,
                        Instant deadline) {
  auto reply = http.send(request, deadline);
  if (!reply.ok()) return Error(reply.error().code, service + " at " + reply.error().message);
  if (reply->status == 200) return std::move(reply->body);
  const std::string code = xmlText(reply->body, "Code");
  const bool passing = reply->busy() || code == "IDPCommunicationError" || code == "Throttling";
  return Error(passing ? ErrorCode::unavailable : ErrorCode::authentication,
               service + " answered " + std::to_string(reply->status) +
                   (code.empty() ? "" : " " + printable(code)));
}

Result<std::string> readToken(const Environment& environment, const std::string& variable) {
  auto token = options::readLine(environment[variable]);
  if (!token.ok()) return invalid(variable + ": " + token.error().message);
  return token;
}

}  // namespace

Result<S3Credentials> askSts(const Environment& environment, const std::string& region,
                             HttpClient& http, Instant deadline) {
  const std::string role = environment["AWS_ROLE_ARN"];
  if (role.empty()) return invalid("AWS_WEB_IDENTITY_TOKEN_FILE is set without AWS_ROLE_ARN");
  const auto endpoint = stsEndpoint(region, environment);
  if (!endpoint.ok()) return endpoint.error();
  const auto token = readToken(environment, "AWS_WEB_IDENTITY_TOKEN_FILE");
  if (!token.ok()) return token.error();

  const std::string session = environment["AWS_ROLE_SESSION_NAME"];
  const std::string form = formatQuery({{"Action", "AssumeRoleWithWebIdentity"},
                                        {"Version", "2011-06-15"},
                                        {"RoleArn", role},
                                        {"RoleSessionName", session.empty() ? "lanyard" : session},
                                        {"WebIdentityToken", *token}});
  const std::string service = "STS, asked for AWS_ROLE_ARN,";
  const auto xml = ask(service, {.method = "POST", .url = *endpoint, .body = form}, http, deadline);
  if (!xml.ok()) return xml.error();
  return readCredentials(service, "SessionToken",
                         [&](const char* name) { return std::string(trim(xmlText(*xml, name))); });
}

bool namesContainerEndpoint(const Environment& environment) {
  return !environment[relative_uri].empty() || !environment[full_uri].empty();
}

Result<HttpUrl> containerEndpoint(const Environment& environment) {
  const std::string ecs_host = "169.254.170.2";
  const std::string path = environment[relative_uri];
  const std::string variable = path.empty() ? full_uri : relative_uri;
  // Anything else would run on into the host's name.
  if (!path.empty() && !path.starts_with('/')) return invalid(variable + " must start with /");
  auto url = parseHttpUrl(path.empty() ? environment[full_uri] : "http://" + ecs_host + path);
  if (!url.ok()) return invalid(variable + ": " + url.error().message);

  const std::string& host = url->address.host;
  if (host == "169.254.169.254" || host == "fd00:ec2::254") {
    return invalid(variable + " names EC2's metadata service, which Lanyard never asks");
  }
  const bool local =
      isLoopback(host) || host == ecs_host || host == "169.254.170.23" || host == "fd00:ec2::23";
  if (!url->tls && !local) {
    return invalid(variable + " must use https://, except to loopback or the agent of ECS or EKS");
  }
  return url;
}

Result<S3Credentials> askContainer(const Environment& environment, HttpClient& http,
                                   Instant deadline) {
  const auto endpoint = containerEndpoint(environment);
  if (!endpoint.ok()) return endpoint.error();
  const std::string token_file = "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE";
  const auto token = environment[token_file].empty()
                         ? Result<std::string>(environment["AWS_CONTAINER_AUTHORIZATION_TOKEN"])
                         : readToken(environment, token_file);
  if (!token.ok()) return token.error();
  if (token->find_first_of("\r\n") != std::string::npos) {
    return invalid("AWS_CONTAINER_AUTHORIZATION_TOKEN has several lines");
  }

  HttpRequest request{.method = "GET", .url = *endpoint, .may_use_proxy = endpoint->tls};
  if (!token->empty()) request.headers["authorization"] = *token;
  const std::string service = "the container's credentials endpoint";
  const auto body = ask(service, request, http, deadline);
  if (!body.ok()) return body.error();
  const auto json = nlohmann::json::parse(*body, nullptr, /*allow_exceptions=*/false);
  return readCredentials(service, "Token", [&](const char* name) {
    const auto found = json.find(name);
    return found != json.end() && found->is_string() ? found->get<std::string>() : std::string();
  });
}

}  // namespace lanyard::objects
