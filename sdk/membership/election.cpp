#include "membership/election.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "base/log.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "membership/session.hpp"
#include "options/option.hpp"

namespace lanyard {
namespace membership {
namespace {

using Clock = Mailbox::Clock;

constexpr std::chrono::seconds close_wait{2};
constexpr auto never = Clock::time_point::max();
constexpr auto always = Clock::time_point::min();
constexpr std::string_view candidate_mark = "candidate-";

/// The candidates among a node's children, in the order in which they joined.
std::vector<std::string> lineOf(const std::vector<std::string>& children) {
  std::map<std::int32_t, std::string> by_number;
  for (const auto& name : children) {
    const auto number = parseNumber<std::int32_t>(split(name, '_').back());
    if (number && name.starts_with(candidate_mark)) by_number.emplace(*number, name);
  }
  std::vector<std::string> line;
  line.reserve(by_number.size());
  for (auto& [number, name] : by_number) line.push_back(std::move(name));
  return line;
}

/// A candidate's node is `candidate-<its id>-<session id>_<number>`. So it can tell its own node
/// when the reply to its creation was lost, and remove one that an earlier session left in line.
class ZooKeeperElection final : public Election {
 public:
  explicit ZooKeeperElection(const SessionSettings& settings)
      : path_(settings.ensemble.path),
        id_(std::string(candidate_mark) + std::to_string(randomNumber()) + '-'),
        timeout_(settings.timeout),
        log_(settings.log),
        leads_from_(Clock::now() + timeout_),
        session_(settings,
                 {.reconcile = [this](Handle& handle) { return reconcile(handle); },
                  .interrupted = [this](const Error&) { loseTouch(); }},
                 close_wait) {}

  [[nodiscard]] bool leading() const override { return Clock::now() >= leads_from_.load(); }

 private:
  int reconcile(Handle& handle) {
    for (;;) {
      if (const auto code = takeStep(handle)) return *code;
    }
  }

  /// Nothing if the line has changed, and must be read again.
  std::optional<int> takeStep(Handle& handle) {
    const auto listed = handle.children(path_, Handle::Watch::no);
    if (listed.code != ZOK && listed.code != ZNONODE) return listed.code;
    const auto line = lineOf(listed.children);
    const std::string stem = id_ + std::to_string(handle.sessionId()) + '_';
    const auto place =
        std::ranges::find_if(line, [&](const auto& name) { return name.starts_with(stem); });

    for (auto other = line.begin(); other != line.end(); ++other) {
      if (other == place || !other->starts_with(id_)) continue;
      const int code = handle.remove(path_ + '/' + *other);
      return code == ZOK || code == ZNONODE ? std::nullopt : std::optional(code);
    }
    if (place == line.end()) {
      const int code = handle.createSequential(path_ + '/' + stem);
      return code == ZOK ? std::nullopt : std::optional(code);
    }

    // One watch each, so that a departure wakes one candidate. The first watches its own node.
    const bool first = place == line.begin();
    const int code = handle.get(path_ + '/' + *(first ? place : std::prev(place))).code;
    if (code == ZNONODE) return std::nullopt;
    if (code == ZOK) settle(first);
    return code;
  }

  void settle(bool first) {
    const auto from = first ? always : never;
    if (leads_from_.exchange(from) == from) return;
    log(log_, LogLevel::info,
        (first ? "won the election at " : "waits in line at ") + printable(path_));
  }

  void loseTouch() {
    const auto from = leads_from_.load();
    if (from == always || from == never) leads_from_ = Clock::now() + timeout_;
  }

  std::string path_;
  std::string id_;
  std::chrono::milliseconds timeout_;
  LogSink log_;
  /// `always` or `never` while in touch with ZooKeeper. Only the session's thread changes it.
  std::atomic<Clock::time_point> leads_from_;
  Session session_;  // Last, since its thread uses the rest.
};

}  // namespace
}  // namespace membership

Result<std::unique_ptr<Election>> zooKeeperElection(const Options& options) {
  if (!options::Ensemble::parse(options.election)) {
    return options::invalid("option election must be host:port[,host:port]/path");
  }
  Options at_election = options;
  at_election.zookeeper = options.election;
  const auto settings = membership::SessionSettings::from(at_election);
  if (!settings.ok()) return settings.error();
  return {std::make_unique<membership::ZooKeeperElection>(*settings)};
}

}  // namespace lanyard
