#include "faults/campaign/summary.hpp"

#include <algorithm>
#include <map>
#include <ostream>

#include "faults/campaign/checker.hpp"

namespace lanyard::campaign {
namespace {

constexpr std::size_t examples = 3;
/// A slow election can outlast a call's deadline, but a history of errors would prove nothing.
constexpr std::size_t calls_per_allowed_error = 100;
/// Sanitizers keep freed memory for a while.
constexpr bool judges_memory = LANYARD_SANITIZED == 0;

bool summarizeCalls(const std::vector<Call>& calls, std::ostream& out) {
  const auto errors = static_cast<std::size_t>(std::ranges::count_if(calls, &Call::failed));
  out << calls.size() << " calls, " << errors << " caller errors, "
      << std::ranges::count(calls, Answer::stale, &Call::answer) << " checks refused as stale\n";
  std::size_t shown = 0;
  for (const Call& call : calls) {
    if (call.failed() && shown++ < examples) out << "  " << call << '\n';
  }
  const bool few = errors * calls_per_allowed_error < calls.size();
  if (!few) out << "too many calls failed\n";
  return few;
}

bool summarizeViolations(const std::vector<Violation>& violations, std::ostream& out) {
  std::map<Breach, std::vector<const Violation*>> by_breach;
  for (const Violation& violation : violations) by_breach[violation.breach].push_back(&violation);
  for (auto& [breach, found] : by_breach) {
    out << "violation " << toString(breach) << ": " << found.size() << '\n';
    found.resize(std::min(found.size(), examples));
    for (const Violation* violation : found) {
      out << "  " << violation->witness << '\n';
      if (violation->cause) out << "    against " << *violation->cause << '\n';
    }
  }
  if (violations.empty()) out << "no violations\n";
  return violations.empty();
}

bool summarizeUsage(std::size_t client, const Trend& trend, std::ostream& out) {
  const bool flat = trend.descriptorsAreFlat() && (trend.memoryIsFlat() || !judges_memory);
  out << "client " << client << ": " << trend.warm.resident_bytes / 1024 << " to "
      << trend.last.resident_bytes / 1024 << " KiB" << (judges_memory ? ", " : " (not judged), ")
      << trend.warm.descriptors << " to " << trend.last.descriptors << " descriptors, "
      << (flat ? "flat" : "growing") << '\n';
  return flat;
}

}  // namespace

bool summarize(const std::vector<History>& histories, Time max_staleness, std::ostream& out) {
  std::vector<Call> calls;
  for (const History& history : histories) {
    calls.insert(calls.end(), history.calls.begin(), history.calls.end());
  }
  bool passed = summarizeCalls(calls, out);
  passed &= summarizeViolations(check(calls, max_staleness), out);
  for (std::size_t client = 0; client < histories.size(); ++client) {
    passed &= summarizeUsage(client, Trend::of(histories[client].usage), out);
  }
  out << (passed ? "passed" : "FAILED") << '\n';
  return passed;
}

}  // namespace lanyard::campaign
