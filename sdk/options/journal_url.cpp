#include "options/journal_url.hpp"

#include "options/option.hpp"
#include "options/url_text.hpp"

namespace lanyard {

bool isJournalScheme(std::string_view scheme) {
  return scheme == "mysql" || scheme == "mysqls" || scheme == "mariadb" || scheme == "mariadbs";
}

Result<JournalUrl> parseJournalUrl(std::string_view url) {
  using options::invalid;
  using options::unescape;
  constexpr std::uint16_t default_port = 3306;
  constexpr auto none = std::string_view::npos;

  const auto [scheme, rest] = options::cutScheme(url);
  if (!isJournalScheme(scheme)) {
    return invalid("it must start with mysql://, mysqls://, mariadb:// or mariadbs://");
  }
  const options::Location location(rest);
  if (location.user.empty()) {
    return invalid("it has no user before an @; inside another URL, write an & as %26");
  }
  auto address = Address::parse(unescape(location.hosts), default_port);
  if (!address.ok()) return invalid("it needs one host, with a port from 1 to 65535 or none");
  if (location.path.empty()) return invalid("it names no database");
  if (location.path.find_first_of("/?&=") != none) {
    return invalid("nothing may follow its database; for TLS, write mysqls://");
  }

  JournalUrl parsed{std::move(*address), unescape(location.user), unescape(location.password),
                    unescape(location.path), scheme.ends_with('s')};
  // The connector takes C strings, and would silently use the part before a zero byte.
  if ((parsed.user + parsed.password + parsed.database).find('\0') != none) {
    return invalid("it holds a zero byte");
  }
  return parsed;
}

}  // namespace lanyard
