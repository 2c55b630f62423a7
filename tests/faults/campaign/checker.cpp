#include "faults/campaign/checker.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <stdexcept>
#include <unordered_map>

namespace lanyard::campaign {
namespace {

using Calls = std::vector<const Call*>;

// A connection keeps the buffers of its largest batch, which a failover can make larger.
constexpr std::size_t memory_allowance = std::size_t{2} << 20U;
// Connections open on first use, so each node that takes a new role adds a few.
constexpr std::size_t descriptor_allowance = 16;

bool puts(const Call& call) {
  return call.action == Action::set || call.action == Action::replace ||
         call.action == Action::compare_and_set;
}

bool creates(const Call& call) {
  return puts(call) && call.action != Action::replace;
}

bool removes(const Call& call) {
  return call.action == Action::remove || call.action == Action::remove_record;
}

/// A write of unknown outcome may take effect at any later time.
Time settledAt(const Call& call) {
  return call.answer == Answer::unknown ? Time::max() : call.end;
}

/// Some of one uid's writes, arranged for questions about time.
class Timeline {
 public:
  Timeline(const Calls& calls, const std::function<bool(const Call&)>& belongs) {
    for (const Call* call : calls) {
      if (!belongs(*call)) continue;
      if (call->answer == Answer::yes) confirmed_.emplace(call->end, call);
      if (call->answer == Answer::no) declined_.emplace(call->start, call->end);
      if (call->answer == Answer::yes || call->answer == Answer::unknown) {
        possible_.emplace(call->start, settledAt(*call));
      }
    }
    carryMaximum(confirmed_, &Call::start);
    carryMaximum(possible_, std::identity());
    carryMaximum(declined_, std::identity());
  }

  /// Of those confirmed before the time, the one that started last.
  [[nodiscard]] const Call* lastConfirmedBefore(Time time) const {
    const auto after = confirmed_.lower_bound(time);
    return after == confirmed_.begin() ? nullptr : std::prev(after)->second;
  }

  [[nodiscard]] bool mayHaveApplied(Time from, Time to) const {
    return overlaps(possible_, from, to);
  }

  /// Whether one that went on to answer false was in flight.
  [[nodiscard]] bool wasDeclining(Time from, Time to) const {
    return overlaps(declined_, from, to);
  }

 private:
  using Spans = std::multimap<Time, Time>;

  /// Makes each entry stand for all those up to it.
  template <typename Map, typename Projection>
  static void carryMaximum(Map& map, Projection projection) {
    const typename Map::mapped_type* previous = nullptr;
    for (auto& [time, value] : map) {
      if (previous != nullptr) value = std::ranges::max(value, *previous, {}, projection);
      previous = &value;
    }
  }

  static bool overlaps(const Spans& spans, Time from, Time to) {
    const auto after = spans.upper_bound(to);
    return after != spans.begin() && std::prev(after)->second >= from;
  }

  std::multimap<Time, const Call*> confirmed_;
  Spans possible_;
  Spans declined_;
};

/// Holds each answer about one uid against the other calls on it.
class Judge {
 public:
  Judge(const Calls& calls, Time max_staleness, std::vector<Violation>& violations)
      : max_staleness_(max_staleness),
        violations_(violations),
        puts_(calls, puts),
        creations_(calls, creates),
        removals_(calls, removes) {
    for (const Call* call : calls) {
      if (puts(*call)) writers_.emplace(call->value, call);
      if (call->action == Action::revoke) revocations_.push_back(call);
    }
  }

  void hear(const Call& call) {
    if (call.answer != Answer::yes && call.answer != Answer::no) return;
    const bool yes = call.answer == Answer::yes;
    if (call.action == Action::get) {
      yes ? sawValue(call, call.value) : sawNothing(call);
    } else if (call.action == Action::replace || removes(call)) {
      yes ? sawSomething(call) : sawNothing(call);
    } else if (call.action == Action::compare_and_set && yes) {
      swapped(call);
    } else if (call.action == Action::is_revoked) {
      yes ? sawRevoked(call) : sawValid(call);
    }
  }

 private:
  void report(Breach breach, const Call& witness, const Call* cause) {
    violations_.push_back(
        {breach, witness, cause != nullptr ? std::optional(*cause) : std::nullopt});
  }

  void sawValue(const Call& call, const std::string& value) {
    const auto found = writers_.find(value);
    if (found == writers_.end()) return report(Breach::foreign_value, call, nullptr);
    const Call& writer = *found->second;
    if (writer.start > call.end) return report(Breach::foreign_value, call, &writer);
    if (writer.answer == Answer::not_applied) {
      return report(Breach::unapplied_write_visible, call, &writer);
    }
    // One copy took effect and another gave the answer. A read made meanwhile proves nothing: it
    // may have seen an unconfirmed copy that a failover then undid.
    if (writer.answer == Answer::no && (call.action != Action::get || writer.end < call.start)) {
      return report(Breach::applied_twice, call, &writer);
    }
    const auto supersedes = [&](const Call* other) {
      return other != nullptr && other->start > settledAt(writer);
    };
    if (const Call* removal = removals_.lastConfirmedBefore(call.start); supersedes(removal)) {
      report(Breach::removed_came_back, call, removal);
    } else if (const Call* put = puts_.lastConfirmedBefore(call.start); supersedes(put)) {
      report(Breach::lost_write, call, put);
    }
  }

  void sawNothing(const Call& call) {
    const Call* const put = puts_.lastConfirmedBefore(call.start);
    if (put == nullptr || removals_.mayHaveApplied(put->start, call.end)) return;
    if (call.action == Action::get && removals_.wasDeclining(call.start, call.end)) return;
    report(Breach::lost_write, call, put);
  }

  void sawSomething(const Call& call) {
    const Call* const removal = removals_.lastConfirmedBefore(call.start);
    if (creations_.mayHaveApplied(removal != nullptr ? removal->start : Time::min(), call.end)) {
      return;
    }
    report(removal != nullptr ? Breach::removed_came_back : Breach::foreign_value, call, removal);
  }

  void swapped(const Call& call) {
    if (call.expected.empty()) return sawNothing(call);
    // A value is written once, so only one swap can have replaced it.
    const auto [rival, is_first] = swaps_.emplace(call.expected, &call);
    is_first ? sawValue(call, call.expected) : report(Breach::lost_write, call, rival->second);
  }

  void sawValid(const Call& call) {
    for (const Call* revoke : revocations_) {
      const Time grace = revoke->client == call.client ? Time() : max_staleness_;
      if (revoke->answer == Answer::yes && revoke->stamp >= call.stamp &&
          revoke->end + grace < call.start) {
        return report(Breach::revoked_token_valid, call, revoke);
      }
    }
  }

  void sawRevoked(const Call& call) {
    if (std::ranges::none_of(revocations_,
                             [&](auto* revoke) { return revoke->start <= call.end; })) {
      report(Breach::foreign_value, call, nullptr);
    }
  }

  Time max_staleness_;
  std::vector<Violation>& violations_;
  Timeline puts_;
  Timeline creations_;
  Timeline removals_;
  std::unordered_map<std::string_view, const Call*> writers_;
  std::unordered_map<std::string_view, const Call*> swaps_;
  Calls revocations_;
};

Usage median(std::span<const Usage> samples) {
  std::vector<Usage> sorted(samples.begin(), samples.end());
  const auto middle = [&sorted](std::size_t Usage::* field) {
    std::ranges::sort(sorted, {}, field);
    return sorted[sorted.size() / 2].*field;
  };
  return {middle(&Usage::resident_bytes), middle(&Usage::descriptors)};
}

}  // namespace

std::string_view toString(Breach breach) {
  constexpr auto names = std::to_array<std::string_view>(
      {"lost-write", "applied-twice", "removed-came-back", "foreign-value",
       "unapplied-write-visible", "revoked-token-valid"});
  return names.at(static_cast<std::size_t>(breach));
}

std::vector<Violation> check(std::span<const Call> calls, Time max_staleness) {
  std::map<std::string_view, Calls> by_uid;
  for (const Call& call : calls) by_uid[call.uid].push_back(&call);

  std::vector<Violation> violations;
  for (const auto& [uid, its_calls] : by_uid) {
    Judge judge(its_calls, max_staleness, violations);
    for (const Call* call : its_calls) judge.hear(*call);
  }
  std::ranges::sort(violations, {}, [](const Violation& one) { return one.witness.end; });
  return violations;
}

Trend Trend::of(std::span<const Usage> samples) {
  const std::size_t quarter = samples.size() / 4;
  if (quarter == 0) throw std::runtime_error("a client took too few samples of its usage");
  return {median(samples.subspan(quarter, quarter)), median(samples.last(quarter))};
}

bool Trend::memoryIsFlat() const {
  return last.resident_bytes <= warm.resident_bytes + memory_allowance;
}

bool Trend::descriptorsAreFlat() const {
  return last.descriptors <= warm.descriptors + descriptor_allowance;
}

}  // namespace lanyard::campaign
