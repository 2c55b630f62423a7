#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "commands/table.hpp"

namespace lanyard::mock {
namespace {

double readScore(std::string_view word) {
  const bool has_plus = word.starts_with('+') && !word.starts_with("+-");
  const auto score = parseNumber<double>(word.substr(has_plus ? 1 : 0));
  if (!score || std::isnan(*score)) throw Refusal("ERR not a score: " + printable(word));
  return *score;
}

/// From `first` up to, but without, `last`.
struct Ranks {
  std::size_t first = 0;
  std::size_t last = 0;

  [[nodiscard]] std::size_t size() const { return last - first; }
};

/// Like ranksByIndex, it reads its bounds before the key, because their errors come first.
Ranks ranksByScore(const Call& call, std::string_view min, std::string_view max) {
  const bool open_min = min.starts_with('(');
  const bool open_max = max.starts_with('(');
  const double low = readScore(min.substr(open_min ? 1 : 0));
  const double high = readScore(max.substr(open_max ? 1 : 0));
  const auto& set = call.findOrEmpty<SortedSet>(call.words[1]);
  const std::size_t first = set.countBelow(low, open_min);
  return {first, std::max(first, set.countBelow(high, !open_max))};
}

Ranks ranksByIndex(const Call& call) {
  std::int64_t start = readInteger(call.words[2]);
  std::int64_t stop = readInteger(call.words[3]);
  const auto size = static_cast<std::int64_t>(call.findOrEmpty<SortedSet>(call.words[1]).size());
  start = start < 0 ? std::max<std::int64_t>(start + size, 0) : start;
  stop = stop < 0 ? stop + size : std::min(stop, size - 1);
  if (start > stop) return {};
  return {static_cast<std::size_t>(start), static_cast<std::size_t>(stop) + 1};
}

struct AddOptions {
  /// Takes the options off the front of `words`.
  explicit AddOptions(Words& words) {
    for (; !words.empty(); words = words.subspan(1)) {
      bool* option = find(upperCase(words[0]));
      if (option == nullptr) break;
      *option = true;
    }
    if ((only_new && (only_old || greater || less)) || (greater && less)) refuseSyntax();
  }

  bool* find(std::string_view name) {
    if (name == "NX") return &only_new;
    if (name == "XX") return &only_old;
    if (name == "GT") return &greater;
    if (name == "LT") return &less;
    return name == "CH" ? &count_changes : nullptr;
  }

  [[nodiscard]] bool allow(std::optional<double> current, double next) const {
    if (!current) return !only_old;
    return !only_new && (next > *current ? !less : next < *current && !greater);
  }

  bool only_new = false;
  bool only_old = false;
  bool greater = false;
  bool less = false;
  bool count_changes = false;
};

void zadd(Call& call) {
  Words pairs = call.words.subspan(2);
  const AddOptions options(pairs);
  if (pairs.empty() || pairs.size() % 2 != 0) refuseSyntax();
  std::vector<double> scores;
  for (std::size_t at = 0; at < pairs.size(); at += 2) scores.push_back(readScore(pairs[at]));

  auto& set = call.findOrAdd<SortedSet>(call.words[1]);
  std::size_t count = 0;
  for (std::size_t pair = 0; pair < scores.size(); ++pair) {
    const std::string_view name = pairs[pair * 2 + 1];
    const auto current = set.score(name);
    if (!options.allow(current, scores[pair])) continue;
    set.set(name, scores[pair]);
    if (!current || options.count_changes) ++count;
  }
  if (set.empty()) call.keys().erase(call.words[1]);
  appendInteger(call.out, count);
}

void zscore(Call& call) {
  const auto& set = call.findOrEmpty<SortedSet>(call.words[1]);
  for (const auto name : call.words.subspan(2)) {
    if (const auto score = set.score(name)) {
      resp::appendBulk(call.out, formatDouble(*score));
    } else {
      call.out += null_reply;
    }
  }
}

void zmscore(Call& call) {
  resp::appendArray(call.out, call.words.size() - 2);
  zscore(call);
}

void zrem(Call& call) {
  std::size_t removed = 0;
  if (auto* set = call.find<SortedSet>(call.words[1])) {
    for (const auto name : call.words.subspan(2)) removed += set->erase(name) ? 1U : 0U;
    if (set->empty()) call.keys().erase(call.words[1]);
  }
  appendInteger(call.out, removed);
}

void zcard(Call& call) {
  appendInteger(call.out, call.findOrEmpty<SortedSet>(call.words[1]).size());
}

void zcount(Call& call) {
  appendInteger(call.out, ranksByScore(call, call.words[2], call.words[3]).size());
}

struct RangeOptions {
  explicit RangeOptions(Words words) {
    for (std::size_t at = 0; at < words.size(); ++at) {
      const std::string word = upperCase(words[at]);
      if (word == "WITHSCORES") {
        with_scores = true;
      } else if (word == "BYSCORE" && !by_score) {
        by_score = true;
      } else if (word == "REV" && !reverse) {
        reverse = true;
      } else if (word == "LIMIT" && at + 2 < words.size()) {
        // As unsigned numbers, a negative offset skips everything and a negative count takes it.
        offset = static_cast<std::size_t>(readInteger(words[++at]));
        count = static_cast<std::size_t>(readInteger(words[++at]));
      } else {
        refuseSyntax();
      }
    }
    if (count != any_number && !by_score) refuseSyntax();
  }

  bool by_score = false;
  bool reverse = false;
  bool with_scores = false;
  std::size_t offset = 0;
  std::size_t count = any_number;
};

/// Counted from the highest score, if the range is reversed.
Ranks selectRanks(const Call& call, const RangeOptions& options) {
  if (!options.by_score) return ranksByIndex(call);
  Ranks ranks = options.reverse ? ranksByScore(call, call.words[3], call.words[2])
                                : ranksByScore(call, call.words[2], call.words[3]);
  if (options.reverse) {
    const std::size_t size = call.findOrEmpty<SortedSet>(call.words[1]).size();
    ranks = {size - ranks.last, size - ranks.first};
  }
  ranks.first += std::min(options.offset, ranks.size());
  ranks.last = ranks.first + std::min(options.count, ranks.size());
  return ranks;
}

void zrange(Call& call) {
  const RangeOptions options(call.words.subspan(4));
  const Ranks ranks = selectRanks(call, options);
  const auto& set = call.findOrEmpty<SortedSet>(call.words[1]);
  resp::appendArray(call.out, ranks.size() * (options.with_scores ? 2 : 1));
  for (std::size_t rank = ranks.first; rank < ranks.last; ++rank) {
    const auto& member = set.at(options.reverse ? set.size() - 1 - rank : rank);
    resp::appendBulk(call.out, member.name);
    if (options.with_scores) resp::appendBulk(call.out, formatDouble(member.score));
  }
}

void removeRanks(Call& call, Ranks ranks) {
  if (auto* set = call.find<SortedSet>(call.words[1])) {
    set->eraseRanks(ranks.first, ranks.last);
    if (set->empty()) call.keys().erase(call.words[1]);
  }
  appendInteger(call.out, ranks.size());
}

void zremrangebyrank(Call& call) {
  removeRanks(call, ranksByIndex(call));
}

void zremrangebyscore(Call& call) {
  removeRanks(call, ranksByScore(call, call.words[2], call.words[3]));
}

constexpr auto commands = std::to_array<Command>({
    {"ZADD", 4, any_number, Access::write, zadd},
    {"ZCARD", 2, 2, Access::read, zcard},
    {"ZCOUNT", 4, 4, Access::read, zcount},
    {"ZMSCORE", 3, any_number, Access::read, zmscore},
    {"ZRANGE", 4, any_number, Access::read, zrange},
    {"ZREM", 3, any_number, Access::write, zrem},
    {"ZREMRANGEBYRANK", 4, 4, Access::write, zremrangebyrank},
    {"ZREMRANGEBYSCORE", 4, 4, Access::write, zremrangebyscore},
    {"ZSCORE", 3, 3, Access::read, zscore},
});

}  // namespace

std::span<const Command> sortedSetCommands() {
  return commands;
}

}  // namespace lanyard::mock
