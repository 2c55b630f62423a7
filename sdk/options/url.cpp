#include <curl/curl.h>

#include <algorithm>
#include <memory>
#include <new>

#include "base/text.hpp"
#include "lanyard/options.hpp"
#include "options/file.hpp"
#include "options/settings.hpp"
#include "options/spelling.hpp"
#include "options/table.hpp"

// The syntax is wider than RFC 3986 (several hosts, unescaped passwords), so it is split here.

namespace lanyard {
namespace options {
namespace {

constexpr auto none = std::string_view::npos;

std::string decode(std::string_view text) {
  if (text.empty()) return {};  // To libcurl, a length of 0 means "up to the first zero byte".
  int size = 0;
  const std::unique_ptr<char, void (*)(void*)> bytes(
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
  if (!bytes) throw std::bad_alloc();
  return {bytes.get(), static_cast<std::size_t>(size)};
}

/// What comes before and after the first `mark`. Without one, everything comes before.
std::pair<std::string_view, std::string_view> cut(std::string_view text, char mark) {
  const auto at = text.find(mark);
  return {text.substr(0, at), at == none ? std::string_view() : text.substr(at + 1)};
}

/// Reads `[user:password@]host:port[,host:port][/database]`.
Result<void> readStore(std::string_view text, bool tls, Settings& settings) {
  const auto at = text.rfind('@');
  const auto [user, password] = cut(text.substr(0, at == none ? 0 : at), ':');
  auto [hosts, database] = cut(text.substr(at == none ? 0 : at + 1), '/');
  database = database.substr(0, database.find_last_not_of('/') + 1);
  if (database.find_first_not_of("0123456789") != none) {
    return invalid("the URL's path must be a database number, such as /0; options follow a ?");
  }

  const std::initializer_list<std::pair<std::string_view, std::string_view>> parts{
      {"nodes", hosts},
      {"user", user},
      {"password", password},
      {"database", database},
      {"tls", tls ? "true" : ""}};
  for (const auto& [name, value] : parts) {
    if (value.empty()) continue;
    if (auto stored = settings.set(name, decode(value)); !stored.ok()) return stored;
  }
  return {};
}

Result<void> readLocation(std::string_view scheme, std::string_view text, Settings& settings) {
  const std::string name = canonical(scheme);
  const std::vector<std::string_view> schemes{"redis", "rediss", "valkey", "valkeys", "zk"};
  if (std::ranges::find(schemes, name) == schemes.end()) {
    return invalid("the URL's scheme must be redis, rediss, valkey, valkeys or zk, not " +
                   quotedWord(scheme) + suggestion(name == "zookeeper" ? "zk" : scheme, schemes));
  }
  if (name != "zk") return readStore(text, name == "rediss" || name == "valkeys", settings);
  if (text.find('@') != none) {
    return invalid(
        "a zk:// URL takes no credentials before an @: use the options user and password for "
        "the store, and zookeeper_auth for ZooKeeper");
  }
  return settings.set("zookeeper", decode(text));
}

/// Whether the query is really the rest of a password that holds a `?`, followed by the host.
bool endsCredentials(std::string_view query) {
  const auto at = query.rfind('@');
  if (at == none) return false;
  const auto option = findOption(cut(query.substr(query.rfind('&', at) + 1), '=').first);
  return !option.ok();
}

Result<void> readQuery(std::string_view query, Settings& settings) {
  bool after_secret = false;
  for (const auto parameter : split(query, '&')) {
    if (trim(parameter).empty()) continue;
    const auto [escaped_name, value] = cut(parameter, '=');
    const std::string name = decode(escaped_name);
    const auto option = findOption(name);
    if (!option.ok() && after_secret) {
      return invalid("the URL has an unknown option after a password, in which an & must be %26" +
                     suggestion(name, optionNames()));
    }
    if (!option.ok()) return option.error();
    if (escaped_name == parameter)
      return invalid("option " + canonical(name) + " needs an = and a value");
    if (auto stored = settings.set(name, decode(value)); !stored.ok()) return stored;
    after_secret = (*option)->name == "password" || (*option)->name == "zookeeper_auth";
  }
  return {};
}

}  // namespace
}  // namespace options

Result<Options> Options::fromUrl(std::string_view url) {
  using options::invalid;
  if (url.size() > options::text_limit) return invalid("the URL is longer than 1 MiB");
  url = trim(options::withoutBom(trim(url)));
  if (url.empty()) return invalid("the URL is empty; there is no default address");
  const auto scheme = url.substr(0, url.find_first_of(":@"));
  if (!url.substr(scheme.size()).starts_with("://")) {
    return invalid("the URL must start with redis://, rediss://, valkey://, valkeys:// or zk://");
  }
  const auto [location, query] = options::cut(url.substr(scheme.size() + 3), '?');
  if (options::endsCredentials(query)) {
    return invalid(
        "the URL has an @ after its ?, outside any known option; in a password, write "
        "a ? as %3F and an & as %26");
  }

  Options parsed;
  options::Settings settings(parsed);
  if (auto read = options::readLocation(scheme, location, settings); !read.ok())
    return read.error();
  if (auto read = options::readQuery(query, settings); !read.ok()) return read.error();
  if (parsed.nodes.empty() && parsed.zookeeper.empty()) {
    return invalid("the URL names no host; there is no default address");
  }
  return parsed;
}

}  // namespace lanyard
