#include "faults/campaign/history.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <span>
#include <sstream>
#include <stdexcept>

#include "base/clock.hpp"
#include "base/text.hpp"

namespace lanyard::campaign {
namespace {

constexpr auto action_names =
    std::to_array<std::string_view>({"get", "set", "replace", "remove", "removeRecord",
                                     "compareAndSet", "now", "revoke", "isRevoked"});
constexpr auto answer_names =
    std::to_array<std::string_view>({"yes", "no", "not-applied", "unknown", "stale"});

template <typename Enum>
Enum readName(std::istream& in, std::span<const std::string_view> names) {
  std::string word;
  in >> word;
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) in.setstate(std::ios::failbit);
  return static_cast<Enum>(found - names.begin());
}

Time readTime(std::istream& in) {
  Time::rep count = 0;
  in >> count;
  return Time(count);
}

Call readCall(std::istream& in) {
  Call call;
  call.start = readTime(in);
  call.end = readTime(in);
  in >> call.client;
  call.action = readName<Action>(in, action_names);
  in >> std::quoted(call.uid);
  call.answer = readName<Answer>(in, answer_names);
  in >> std::quoted(call.value) >> std::quoted(call.expected) >> call.stamp >>
      std::quoted(call.error);
  return call;
}

}  // namespace

Time currentTime() {
  return std::chrono::floor<Time>(Clock::now().time_since_epoch());
}

std::string_view toString(Action action) {
  return action_names.at(static_cast<std::size_t>(action));
}

std::ostream& operator<<(std::ostream& out, const Call& call) {
  return out << "call " << call.start.count() << ' ' << call.end.count() << ' ' << call.client
             << ' ' << toString(call.action) << ' ' << std::quoted(call.uid) << ' '
             << answer_names.at(static_cast<std::size_t>(call.answer)) << ' '
             << std::quoted(printable(call.value)) << ' ' << std::quoted(printable(call.expected))
             << ' ' << call.stamp << ' ' << std::quoted(call.error);
}

std::ostream& operator<<(std::ostream& out, const Usage& usage) {
  return out << "usage " << usage.resident_bytes << ' ' << usage.descriptors;
}

History History::parse(const std::string& text) {
  History history;
  std::istringstream in(text);
  for (std::string kind; in >> kind;) {
    if (kind == "call") {
      history.calls.push_back(readCall(in));
    } else {
      Usage& usage = history.usage.emplace_back();
      in >> usage.resident_bytes >> usage.descriptors;
    }
    if (!in || (kind != "call" && kind != "usage")) {
      throw std::runtime_error("line " +
                               std::to_string(history.calls.size() + history.usage.size()) +
                               " of a history is damaged");
    }
  }
  return history;
}

}  // namespace lanyard::campaign
