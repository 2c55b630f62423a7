#include "s3/bucket.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "objects/sha256.hpp"

namespace lanyard::mock::s3 {
namespace {

/// Holds what a client must escape to send it back.
constexpr std::string_view token_prefix = "after/+=";

Reply get(const Bucket& bucket, const Request& request) {
  const auto found = bucket.objects.find(request.key());
  if (found == bucket.objects.end()) return refusal(404, "NoSuchKey");
  const Object& object = found->second;
  const bool unchanged = request.header("if-none-match") == object.etag;
  return {unchanged ? 304 : 200,
          {{"etag", object.etag}, {"last-modified", httpDate(object.modified)}},
          unchanged ? nullptr : object.bytes};
}

Reply put(Bucket& bucket, Request request, Time now) {
  const auto found = bucket.objects.find(request.key());
  const bool exists = found != bucket.objects.end();
  if (const std::string other = request.header("if-none-match"); !other.empty()) {
    if (other != "*") return refusal(501, "NotImplemented");
    if (exists) return refusal(412, "PreconditionFailed");
  }
  if (const std::string expected = request.header("if-match"); !expected.empty()) {
    if (!exists) return refusal(404, "NoSuchKey");
    if (expected != found->second.etag) return refusal(412, "PreconditionFailed");
  }
  const Object object(std::move(request.body), now);
  bucket.objects.insert_or_assign(request.key(), object);
  return {200, {{"etag", object.etag}}};
}

std::string describe(const std::string& key, const Object& object) {
  return "<Contents>" + element("Key", key) +
         element("LastModified", objects::formatUtc(object.modified, "%FT%T.000Z")) +
         element("ETag", object.etag) + element("Size", std::to_string(object.bytes->size())) +
         "</Contents>";
}

Reply list(const Bucket& bucket, const Request& request) {
  const std::string prefix = request.parameter("prefix");
  const std::string delimiter = request.parameter("delimiter");
  const std::string token = request.parameter("continuation-token");
  if (!token.empty() && !token.starts_with(token_prefix)) return refusal(400, "InvalidArgument");
  const std::size_t most = std::min(
      bucket.page_size, parseNumber<std::size_t>(request.parameter("max-keys")).value_or(1000));

  std::string last =
      token.empty() ? request.parameter("start-after") : token.substr(token_prefix.size());
  std::string content;
  std::size_t count = 0;
  bool truncated = false;
  for (auto at = bucket.objects.lower_bound(std::max(prefix, last));
       at != bucket.objects.end() && at->first.starts_with(prefix); ++at) {
    const auto& [key, object] = *at;
    const auto end = delimiter.empty() ? std::string::npos : key.find(delimiter, prefix.size());
    const bool grouped = end != std::string::npos;
    const std::string entry = grouped ? key.substr(0, end + delimiter.size()) : key;
    if (entry == last) continue;
    truncated = count == most;
    if (truncated) break;
    content += grouped ? "<CommonPrefixes>" + element("Prefix", entry) + "</CommonPrefixes>"
                       : describe(key, object);
    last = entry;
    ++count;
  }
  if (truncated) content += element("NextContinuationToken", std::string(token_prefix) + last);
  return xmlReply(200, "ListBucketResult",
                  element("Name", bucket.name) + element("KeyCount", std::to_string(count)) +
                      element("IsTruncated", truncated ? "true" : "false") + content);
}

}  // namespace

Object::Object(std::string content, Time now)
    : bytes(std::make_shared<std::string>(std::move(content))),
      etag('"' + objects::sha256Hex(*bytes).substr(0, 32) + '"'),
      modified(now) {}

Reply Bucket::serve(Request request, Time now) {
  if (request.bucket() != name) return refusal(404, "NoSuchBucket");
  const std::string method = request.head.method;
  if (request.key().empty()) {
    if (method == "GET" && request.parameter("list-type") == "2") return list(*this, request);
  } else if (request.head.query.empty()) {
    if (method == "GET") return get(*this, request);
    if (method == "PUT") return put(*this, std::move(request), now);
    if (method == "DELETE") {
      objects.erase(request.key());
      return {204};
    }
  }
  return refusal(501, "NotImplemented");
}

}  // namespace lanyard::mock::s3
