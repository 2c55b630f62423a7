#include <algorithm>

#include "base/text.hpp"
#include "lanyard/options.hpp"
#include "options/file.hpp"
#include "options/journal_url.hpp"
#include "options/settings.hpp"
#include "options/spelling.hpp"
#include "options/table.hpp"
#include "options/url_text.hpp"
#include "options/validate.hpp"

// The syntax is wider than RFC 3986 (several hosts, unescaped passwords), so it is split here.

namespace lanyard {
namespace options {
namespace {

constexpr auto none = std::string_view::npos;

/// Reads `[user:password@]host:port[,host:port][/database]`.
Result<void> readStore(std::string_view text, bool tls, Settings& settings) {
  const auto [user, password, hosts, database] = Location(text);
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
    if (auto stored = settings.set(name, unescape(value)); !stored.ok()) return stored;
  }
  return {};
}

Result<void> readLocation(const std::string& scheme, std::string_view text, Settings& settings) {
  const std::string whole = scheme + "://" + std::string(text);
  if (scheme == "s3" || scheme == "file") return settings.set("chunks", whole);
  if (isJournalScheme(scheme)) return settings.set("journal", whole);
  if (scheme == "redis" || scheme == "valkey") return readStore(text, false, settings);
  if (scheme == "rediss" || scheme == "valkeys") return readStore(text, true, settings);
  if (scheme != "zk") {
    const std::vector<std::string_view> schemes{"redis", "rediss", "valkey",  "valkeys", "zk",
                                                "mysql", "mysqls", "mariadb", "s3",      "file"};
    return invalid(
        "the URL's scheme must be redis, rediss, valkey, valkeys, zk, mysql, mysqls, s3 or file, "
        "not " +
        quotedWord(scheme) + suggestion(scheme == "zookeeper" ? "zk" : scheme, schemes));
  }
  if (text.find('@') != none) {
    return invalid(
        "a zk:// URL takes no credentials before an @: use the options user and password for "
        "the store, and zookeeper_auth for ZooKeeper");
  }
  return settings.set("zookeeper", unescape(text));
}

/// Whether the query is really the rest of a password that holds a `?`, followed by the host.
bool endsCredentials(std::string_view query) {
  const auto at = query.rfind('@');
  if (at == none) return false;
  const auto option = findOption(cut(query.substr(query.rfind('&', at) + 1), '=').first);
  return !option.ok();
}

/// A URL that was pasted in as it is decodes its own escapes, which must not be decoded twice.
std::string valueOf(const Option& option, std::string_view typed) {
  const bool pasted = option.field.is_url && typed.find("://") != none;
  return pasted ? std::string(typed) : unescape(typed);
}

Result<void> readQuery(std::string_view query, Settings& settings) {
  bool after_secret = false;
  for (const auto parameter : split(query, '&')) {
    if (trim(parameter).empty()) continue;
    const auto [escaped_name, value] = cut(parameter, '=');
    const std::string name = unescape(escaped_name);
    const auto option = findOption(name);
    if (!option.ok() && after_secret) {
      return invalid("the URL has an unknown option after a password, in which an & must be %26" +
                     suggestion(name, optionNames()));
    }
    if (!option.ok()) return option.error();
    if (escaped_name == parameter)
      return invalid("option " + canonical(name) + " needs an = and a value");
    if (auto stored = settings.set(name, valueOf(**option, value)); !stored.ok()) return stored;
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
  const auto [scheme, rest] = options::cutScheme(url);
  if (scheme.empty()) {
    return invalid(
        "the URL must start with redis://, rediss://, valkey://, valkeys://, zk://, mysql://, "
        "mysqls://, s3:// or file://");
  }
  const auto [location, query] = options::cut(rest, '?');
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
  if (!hasAddress(parsed)) {
    return invalid("the URL names no host; there is no default address");
  }
  return parsed;
}

}  // namespace lanyard
