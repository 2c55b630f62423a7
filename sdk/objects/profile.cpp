#include "objects/profile.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "options/file.hpp"
#include "options/option.hpp"
#include "options/spelling.hpp"
#include "options/url_text.hpp"

namespace lanyard::objects {
namespace {

using options::canonical;
using options::invalid;

constexpr auto none = std::string_view::npos;

/// A comment starts a line or follows white space.
std::string_view withoutComment(std::string_view line) {
  for (std::size_t at = line.find_first_of("#;"); at != none;
       at = line.find_first_of("#;", at + 1)) {
    if (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t') return line.substr(0, at);
  }
  return line;
}

std::string_view withoutQuotes(std::string_view text) {
  text = trim(text);
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// From `[name]` or `[profile name]`.
std::string_view sectionName(std::string_view line) {
  const auto inside = trim(options::cut(line.substr(1), ']').first);
  const auto space = inside.find_first_of(" \t");
  const bool prefixed = space != none && canonical(inside.substr(0, space)) == "profile";
  return withoutQuotes(prefixed ? inside.substr(space) : inside);
}

/// Adds the profile's settings, and says whether the text has the profile at all.
Result<bool> addSettings(std::string_view text, Profile& profile) {
  if (text.find('\0') != none) return invalid("save it as UTF-8");
  bool found = false;
  bool inside = false;
  std::size_t block_indent = none;  // Of a line such as `s3 =`, which owns the deeper lines below.
  std::size_t number = 0;
  for (const auto whole : split(options::withoutBom(text), text.find('\n') == none ? '\r' : '\n')) {
    ++number;
    const auto line = trim(withoutComment(whole));
    const auto indent = whole.find_first_not_of(" \t");
    if (line.empty() || (block_indent != none && indent > block_indent)) continue;
    block_indent = none;
    if (line.starts_with('[')) {
      const auto name = sectionName(line);
      inside = (canonical(name) == "default" ? "default" : name) == profile.name;
      found = found || inside;
    } else if (inside) {
      const auto separator = line.find_first_of("=:");
      if (separator == none) return invalid("line " + std::to_string(number) + " has no =");
      const auto value = withoutQuotes(line.substr(separator + 1));
      if (value.empty()) block_indent = indent;
      profile.settings[canonical(line.substr(0, separator))] = value;
    }
  }
  return found;
}

std::string pathOf(const Environment& environment, const char* variable, const char* usual_name) {
  std::string path = environment[variable];
  if (path.empty()) path = std::string("~/.aws/") + usual_name;
  if (!path.starts_with("~/")) return path;
  return environment["HOME"].empty() ? "" : environment["HOME"] + path.substr(1);
}

}  // namespace

Result<Profile> Profile::read(const Environment& environment) {
  const std::string chosen = environment["AWS_PROFILE"];
  Profile profile{chosen.empty() ? "default" : chosen};
  bool found = profile.name == "default";
  for (const auto& path : {pathOf(environment, "AWS_CONFIG_FILE", "config"),
                           pathOf(environment, "AWS_SHARED_CREDENTIALS_FILE", "credentials")}) {
    if (::access(path.c_str(), F_OK) != 0) continue;
    const auto text = options::readFile(path);
    if (!text.ok()) return invalid("the AWS profile: " + text.error().message);
    const auto added = addSettings(*text, profile);
    if (!added.ok()) return invalid(printable(path) + ": " + added.error().message);
    found = found || *added;
  }
  if (!found) {
    return invalid("AWS_PROFILE names \"" + printable(chosen) +
                   "\", which neither the config file nor the credentials file has");
  }
  return profile;
}

std::string Profile::operator[](const std::string& setting) const {
  const auto found = settings.find(setting);
  return found == settings.end() ? "" : found->second;
}

}  // namespace lanyard::objects
