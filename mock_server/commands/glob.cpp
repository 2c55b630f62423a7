#include "commands/glob.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace lanyard::mock {
namespace {

bool take(std::string_view& pattern, char wanted) {
  if (!pattern.starts_with(wanted)) return false;
  pattern.remove_prefix(1);
  return true;
}

char takeLiteral(std::string_view& pattern) {
  if (pattern.size() > 1) take(pattern, '\\');
  const char literal = pattern.front();
  pattern.remove_prefix(1);
  return literal;
}

/// Takes the part of the pattern that stands for one byte, and says whether `byte` fits it.
bool takeOne(std::string_view& pattern, char byte) {
  if (take(pattern, '?')) return true;
  if (!take(pattern, '[')) return takeLiteral(pattern) == byte;
  const bool negated = take(pattern, '^');
  bool found = false;
  while (!pattern.empty() && !take(pattern, ']')) {
    const char from = takeLiteral(pattern);
    const char to = pattern.size() > 1 && take(pattern, '-') ? takeLiteral(pattern) : from;
    found = found || (byte >= std::min(from, to) && byte <= std::max(from, to));
  }
  return found != negated;
}

}  // namespace

bool matchesGlob(std::string_view pattern, std::string_view text) {
  std::optional<std::pair<std::string_view, std::string_view>> after_star;
  while (!text.empty()) {
    if (take(pattern, '*')) {
      after_star = {pattern, text};
    } else if (!pattern.empty() && takeOne(pattern, text.front())) {
      text.remove_prefix(1);
    } else if (after_star) {
      after_star->second.remove_prefix(1);
      pattern = after_star->first;
      text = after_star->second;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace lanyard::mock
