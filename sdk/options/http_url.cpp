#include "options/http_url.hpp"

#include <algorithm>

#include "options/option.hpp"
#include "options/url_text.hpp"

namespace lanyard {
namespace {

using options::invalid;

constexpr auto none = std::string_view::npos;

std::uint16_t usualPort(bool tls) {
  return tls ? 443 : 80;
}

}  // namespace

std::string HttpUrl::authority() const {
  const std::string text = address.toString();
  return address.port == usualPort(tls) ? text.substr(0, text.rfind(':')) : text;
}

Result<HttpUrl> parseHttpUrl(std::string_view url) {
  const auto [scheme, rest] = options::cutScheme(url);
  if (scheme != "http" && scheme != "https")
    return invalid("it must start with https:// or http://");
  const bool tls = scheme == "https";
  const auto host = rest.substr(0, rest.find('/'));
  auto address = Address::parse(host, usualPort(tls));
  if (!address.ok()) {
    return invalid("it needs one host, with a port from 1 to 65535 or none, and no credentials");
  }
  const auto target = rest.substr(host.size());
  if (std::ranges::any_of(target, [](unsigned char byte) { return byte <= ' ' || byte > '~'; })) {
    return invalid("its path holds a character that must be escaped");
  }
  return HttpUrl{tls, std::move(*address), std::string(target)};
}

Result<HttpUrl> parseEndpoint(std::string_view url) {
  auto parsed = parseHttpUrl(url);
  if (!parsed.ok()) return parsed;
  if (parsed->target.find_first_of("?&#") != none) return invalid("it can have no query");
  parsed->target.resize(parsed->target.find_last_not_of('/') + 1);
  return parsed;
}

bool isRegion(std::string_view name) {
  constexpr std::string_view allowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
  return !name.empty() && name.size() <= 63 && name.find_first_not_of(allowed) == none;
}

}  // namespace lanyard
