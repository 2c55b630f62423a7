#include <curl/curl.h>

#include <algorithm>

#include "base/random.hpp"
#include "base/text.hpp"
#include "objects/bucket_address.hpp"
#include "objects/credential_cache.hpp"
#include "objects/credential_sources.hpp"
#include "objects/s3_errors.hpp"
#include "objects/sha256.hpp"
#include "objects/stores.hpp"
#include "objects/xml.hpp"

namespace lanyard::objects {
namespace {

using namespace std::chrono_literals;
using std::chrono::system_clock;

constexpr std::chrono::nanoseconds first_backoff = 20ms;
constexpr std::chrono::nanoseconds longest_backoff = 1s;
constexpr std::size_t largest_listing_page = std::size_t{8} << 20U;

/// One request, and what makes a reply its answer.
struct Call {
  RequestHead head;
  std::string_view body{};
  std::size_t max_bytes = HttpRequest::small_reply;
  std::function<bool(const HttpReply&)> answers;
};

bool hasVersion(const HttpReply& reply) {
  return reply.status == 200 && !reply.header("etag").empty();
}

/// A bare 404 may come from anything, such as a proxy with no route.
bool isMissing(const HttpReply& reply) {
  return reply.status == 404 && errorCodeOf(reply) == "NoSuchKey";
}

bool isListing(const HttpReply& reply) {
  return reply.status == 200 && trim(reply.body).ends_with("</ListBucketResult>");
}

std::optional<std::chrono::seconds> ageOf(const HttpReply& reply) {
  const std::time_t now = curl_getdate(reply.header("date").c_str(), nullptr);
  const std::time_t written = curl_getdate(reply.header("last-modified").c_str(), nullptr);
  if (now < 0 || written < 0) return std::nullopt;
  // Both are cut to whole seconds.
  return std::chrono::seconds(std::max<std::time_t>(now - written - 1, 0));
}

/// From half of the length to all of it, so that clients that failed together come back apart.
std::chrono::nanoseconds jittered(std::chrono::nanoseconds length) {
  const auto half = length / 2;
  return half + std::chrono::nanoseconds(randomNumber() % static_cast<std::uint64_t>(half.count()));
}

class S3Store final : public ObjectStore {
 public:
  S3Store(ChunksUrl place, BucketAddress address, const Options& options,
          const Environment& environment)
      : place_(std::move(place)),
        address_(std::move(address)),
        timeout_(options.timeout),
        http_(gate_, environment["AWS_CA_BUNDLE"], timeout_),
        credentials_(CredentialSources{options.s3_credentials, environment, address_.region, http_},
                     options.log) {}

  Result<Fetched> get(const std::string& name, const std::string& known_version,
                      std::size_t max_bytes) override {
    const bool conditional = !known_version.empty();
    Call call{.head = headFor("GET", name), .max_bytes = max_bytes, .answers = [&](auto& reply) {
                return hasVersion(reply) || isMissing(reply) ||
                       (conditional && reply.status == 304);
              }};
    if (conditional) call.head.headers["if-none-match"] = known_version;
    auto reply = performOn(name, std::move(call));
    if (!reply.ok()) return reply.error();
    if (reply->status == 404) return Fetched{};
    if (reply->status == 304) {
      return Fetched{
          .status = Fetched::Status::unchanged, .version = known_version, .age = ageOf(*reply)};
    }
    return Fetched{.status = Fetched::Status::found,
                   .bytes = std::move(reply->body),
                   .version = reply->header("etag"),
                   .oversized = reply->oversized,
                   .age = ageOf(*reply)};
  }

  Result<std::optional<std::string>> put(const std::string& name, std::string_view bytes,
                                         const std::string& expected_version) override {
    const bool creates = expected_version.empty();
    Call call{.head = headFor("PUT", name), .body = bytes, .answers = [&](auto& reply) {
                return hasVersion(reply) || reply.status == 409 || reply.status == 412 ||
                       (!creates && isMissing(reply));
              }};
    call.head.headers["content-type"] = "application/octet-stream";
    call.head.headers[creates ? "if-none-match" : "if-match"] = creates ? "*" : expected_version;
    const auto reply = performOn(name, std::move(call));
    if (!reply.ok()) return reply.error();
    return reply->status == 200 ? std::optional(reply->header("etag")) : std::nullopt;
  }

  Result<void> remove(const std::string& name) override {
    const auto reply = performOn(name, {.head = headFor("DELETE", name), .answers = [](auto& got) {
                                          return got.status / 100 == 2 || isMissing(got);
                                        }});
    if (!reply.ok()) return reply.error();
    return {};
  }

  Result<std::vector<std::string>> list() override {
    Call call{.head = {"GET",
                       address_.path.empty() ? "/" : address_.path,
                       {{"list-type", "2"}, {"prefix", place_.path}, {"delimiter", "/"}}},
              .max_bytes = largest_listing_page,
              .answers = isListing};
    std::vector<std::string> names;
    for (;;) {
      const auto page = perform(call);
      if (!page.ok()) return about("", page.error());
      for (const auto& key : xmlTexts(page->body, "Key")) {
        std::string name = key.starts_with(place_.path) ? key.substr(place_.path.size()) : "";
        if (isObjectName(name)) names.push_back(std::move(name));
      }
      if (xmlText(page->body, "IsTruncated") != "true") break;
      const std::string token = xmlText(page->body, "NextContinuationToken");
      if (std::exchange(call.head.query["continuation-token"], token) == token || token.empty()) {
        return about("", {ErrorCode::protocol, "the listing does not say where it goes on"});
      }
    }
    std::ranges::sort(names);
    return names;
  }

  void close() override {
    gate_.close();
    http_.wake();
  }

  [[nodiscard]] std::string locate(const std::string& name) const override {
    return "s3://" + place_.bucket + '/' + printable(place_.path) + printable(name);
  }

 private:
  [[nodiscard]] RequestHead headFor(const char* method, const std::string& name) const {
    return {method, address_.path + '/' + place_.path + name};
  }

  [[nodiscard]] Error about(const std::string& name, Error error) const {
    error.message = locate(name) + ": " + error.message;
    return error;
  }

  Result<HttpReply> performOn(const std::string& name, Call call) {
    if (auto admitted = gate_.admit(name); !admitted.ok()) return admitted.error();
    auto reply = perform(std::move(call));
    if (!reply.ok()) return about(name, reply.error());
    return reply;
  }

  /// Tries until there is an answer, a failure that will not pass, or no time left.
  Result<HttpReply> perform(Call call) {
    call.head.headers["host"] = address_.server.authority();
    call.head.headers["x-amz-content-sha256"] = sha256Hex(call.body);
    const Instant deadline = Clock::now() + timeout_;
    std::optional<Error> failure;
    bool in_doubt = false;
    for (auto backoff = first_backoff;; backoff = std::min(backoff * 2, longest_backoff)) {
      auto reply = tryOnce(call, deadline);
      if (reply.ok()) return reply;
      const ErrorCode code = reply.error().code;
      in_doubt = in_doubt || reply.error().outcome == Outcome::unknown;
      // A last try that ran out of time says less than the failure before it.
      if (!failure || code != ErrorCode::timeout) failure = reply.error();

      const auto pause = jittered(backoff);
      if (code != ErrorCode::unavailable || Clock::now() + pause >= deadline) break;
      if (auto open = gate_.pause(pause); !open.ok()) {
        failure = open.error();
        break;
      }
    }
    const bool writes = call.head.method != "GET";
    failure->outcome = writes && in_doubt ? Outcome::unknown : Outcome::not_applied;
    return *failure;
  }

  Result<HttpReply> tryOnce(const Call& call, Instant deadline) {
    if (auto open = gate_.admit(); !open.ok()) return open.error();
    const auto credentials = credentials_.get(system_clock::now(), deadline);
    if (!credentials.ok()) return credentials.error();
    auto reply = send(call, *credentials, deadline);
    if (reply.ok() && blamesCredentials(*reply)) {
      credentials_.reject(*credentials);
      const auto renewed = credentials_.get(system_clock::now(), deadline);
      if (!renewed.ok()) return renewed.error();
      reply = send(call, *renewed, deadline);
    }
    if (!reply.ok() || call.answers(*reply)) return reply;

    // A listing can break off after its status has been sent.
    if (reply->status == 200 && reply->body.find("<ListBucketResult") != std::string::npos) {
      return Error(ErrorCode::unavailable, "the listing is cut short");
    }
    Error error = explain(*reply, address_.region);
    if (reply->status >= 500) error.outcome = Outcome::unknown;
    return error;
  }

  Result<HttpReply> send(const Call& call, const S3Credentials& credentials, Instant deadline) {
    RequestHead head = call.head;
    sign(head, credentials, address_.region, system_clock::now());
    return http_.send({.method = head.method,
                       .url = {address_.server.tls, address_.server.address, head.target()},
                       .headers = head.headers,
                       .body = call.body,
                       .max_bytes = call.max_bytes},
                      deadline);
  }

  const ChunksUrl place_;
  const BucketAddress address_;
  const std::chrono::milliseconds timeout_;
  Gate gate_;
  HttpClient http_;
  CredentialCache credentials_;
};

}  // namespace

Result<std::unique_ptr<ObjectStore>> openS3Store(const ChunksUrl& place, const Options& options,
                                                 const Environment& environment) {
  auto address = BucketAddress::find(place.bucket, options, environment);
  if (!address.ok()) return address.error();
  return std::unique_ptr<ObjectStore>(
      std::make_unique<S3Store>(place, std::move(*address), options, environment));
}

}  // namespace lanyard::objects
