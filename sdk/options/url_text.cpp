#include "options/url_text.hpp"

#include <curl/curl.h>

#include <memory>
#include <new>
#include <tuple>

#include "base/text.hpp"
#include "options/spelling.hpp"

namespace lanyard::options {
namespace {

constexpr auto none = std::string_view::npos;

using CurlText = std::unique_ptr<char, void (*)(void*)>;

}  // namespace

std::string unescape(std::string_view text) {
  if (text.empty()) return {};  // To libcurl, a length of 0 means "up to the first zero byte".
  int size = 0;
  const CurlText bytes(
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
  if (!bytes) throw std::bad_alloc();
  return {bytes.get(), static_cast<std::size_t>(size)};
}

std::string escape(std::string_view text) {
  if (text.empty()) return {};
  const CurlText escaped(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())),
                         curl_free);
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

std::pair<std::string_view, std::string_view> cut(std::string_view text, char mark) {
  const auto at = text.find(mark);
  return {text.substr(0, at), at == none ? std::string_view() : text.substr(at + 1)};
}

SchemeAndRest cutScheme(std::string_view url) {
  url = trim(url);
  const auto scheme = url.substr(0, url.find_first_of(":@"));
  if (!url.substr(scheme.size()).starts_with("://")) return {};
  return {canonical(scheme), url.substr(scheme.size() + 3)};
}

Location::Location(std::string_view text) {
  const auto at = text.rfind('@');
  std::tie(user, password) = cut(text.substr(0, at == none ? 0 : at), ':');
  std::tie(hosts, path) = cut(text.substr(at == none ? 0 : at + 1), '/');
  path = path.substr(0, path.find_last_not_of('/') + 1);
}

}  // namespace lanyard::options
