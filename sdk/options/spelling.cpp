#include "options/spelling.hpp"

#include <algorithm>
#include <locale>
#include <optional>

#include "base/text.hpp"

namespace lanyard::options {
namespace {

constexpr std::size_t longest_word = 80;

/// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t editDistance(std::string_view from, std::string_view to) {
  std::vector cost(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

/// The name that is at most a few slips of the finger away, if there is one.
std::optional<std::string_view> nearest(std::string_view typed,
                                        const std::vector<std::string_view>& names) {
  const std::string word = canonical(typed.substr(0, longest_word));
  std::optional<std::string_view> best;
  std::size_t least = std::string::npos;
  for (const auto name : names) {
    const auto distance = editDistance(word, canonical(name));
    const bool overlaps =
        std::min(word.size(), name.size()) >= 3 &&
        (name.find(word) != std::string::npos || word.find(name) != std::string::npos);
    if (distance < least && (overlaps || distance <= 1 + name.size() / 4)) {
      least = distance;
      best = name;
    }
  }
  return best;
}

}  // namespace

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = std::tolower(letter, std::locale::classic());
  return lower;
}

std::string canonical(std::string_view typed) {
  std::string name = lowerCase(trim(typed));
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string suggestion(std::string_view typed, const std::vector<std::string_view>& names) {
  const auto name = nearest(typed, names);
  return name ? "; did you mean \"" + std::string(*name) + "\"?" : "";
}

std::string quotedWord(std::string_view typed) {
  typed = trim(typed);
  const auto end = std::min(typed.find_first_of(":;?&=@/,"), longest_word);
  return '"' + printable(typed, end) + '"';
}

std::string_view withoutBom(std::string_view text) {
  constexpr std::string_view bom = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(bom) ? bom.size() : 0);
}

}  // namespace lanyard::options
