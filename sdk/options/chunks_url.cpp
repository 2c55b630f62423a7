#include "options/chunks_url.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "options/option.hpp"
#include "options/spelling.hpp"
#include "options/url_text.hpp"

namespace lanyard {
namespace {

using options::invalid;

constexpr auto none = std::string_view::npos;
constexpr std::size_t longest_bucket = 63;
constexpr std::size_t longest_prefix = 900;  // S3 allows a key 1024 bytes.

Result<ChunksUrl> inFolder(std::string_view host, const std::string& path) {
  if (!host.empty() && options::canonical(host) != "localhost") {
    return invalid("a folder's path is absolute, so three slashes follow file:");
  }
  if (path.empty()) return invalid("it names no folder");
  return ChunksUrl{"", '/' + path};
}

Result<ChunksUrl> inBucket(std::string_view host, const std::string& path) {
  std::string bucket = options::lowerCase(host);
  if (bucket.empty() || bucket.size() > longest_bucket || bucket.starts_with('.') ||
      bucket.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") != none) {
    return invalid(
        "a bucket's name is 1 to 63 of a-z, 0-9, '.', '-' and '_'; a server goes in s3_endpoint, "
        "and credentials in the environment");
  }
  if (path.size() > longest_prefix) return invalid("its prefix is longer than 900 bytes");
  // Servers and proxies disagree on whether these are resolved.
  if (('/' + path).find("/./") != none || ('/' + path).find("/../") != none) {
    return invalid("its prefix has . or .. between slashes");
  }
  return ChunksUrl{std::move(bucket), path};
}

}  // namespace

Result<ChunksUrl> parseChunksUrl(std::string_view url) {
  const auto [scheme, rest] = options::cutScheme(url);
  if (scheme != "s3" && scheme != "file") return invalid("it must start with s3:// or file:///");
  // Taken for part of the path, a misplaced s3_endpoint would send the requests to AWS.
  if (rest.find_first_of("?&") != none) {
    return invalid("it holds a ? or an &; options follow the one ? of the whole URL");
  }
  const auto [host, escaped_path] = options::cut(rest, '/');
  const std::string typed_path = options::unescape(escaped_path);
  if (std::ranges::any_of(typed_path, [](unsigned char byte) { return byte < ' '; })) {
    return invalid("it holds a control character");
  }
  std::string path;
  for (const auto segment : split(typed_path, '/')) {
    if (!segment.empty()) path.append(segment) += '/';
  }
  return scheme == "file" ? inFolder(host, path) : inBucket(host, path);
}

}  // namespace lanyard
