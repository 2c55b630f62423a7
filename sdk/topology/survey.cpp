#include "topology/survey.hpp"

#include <algorithm>
#include <utility>

#include "base/random.hpp"
#include "topology/cluster.hpp"
#include "topology/fronts.hpp"
#include "topology/replication.hpp"

namespace lanyard::topology {
namespace {

using namespace std::chrono_literals;
using node::Node;

constexpr auto routine_pause = 2s;
constexpr auto pause_after_doubt = 4ms;
// While callers wait. An outage that has outlasted any election is asked about less often.
constexpr auto hurried_pause = 20ms;
constexpr auto longest_hurry = 10s;
constexpr auto degraded_pause = 200ms;
// A node this slow may be frozen, so its successor is looked for before it counts as stalled.
constexpr auto suspicious_silence = 200ms;
constexpr std::size_t most_failures_named = 3;

/// Trying again would meet the same failure.
bool isLasting(const std::optional<Error>& failure) {
  return failure && failure->code != ErrorCode::unavailable;
}

}  // namespace

Survey::Survey(node::Context& context, node::Caller& caller, Observer observer)
    : context_(context),
      observer_(std::move(observer)),
      roster_(context, caller),
      members_known_(!context.options.membership && context.options.zookeeper.empty()),
      refreshed_at_(Clock::now()),
      jitter_seed_(randomNumber()) {
  if (context.options.topology == Topology::fronts) {
    layout_ = std::make_unique<Fronts>(context.options, roster_);
  } else {
    layout_ = std::make_unique<Replication>(context.options, roster_);
  }
  roster_.list(context.options.nodes);
}

void Survey::setMembers(const Result<std::vector<Address>>& members) {
  members_known_ = true;
  if (!members.ok()) {
    membership_failure_ = members.error();
  } else if (members->empty()) {
    membership_failure_.emplace(ErrorCode::unavailable, "the membership lists no node");
  } else if (layout_) {
    membership_failure_.reset();
    std::vector<Address> listed = context_.options.nodes;
    listed.insert(listed.end(), members->begin(), members->end());
    roster_.list(listed);
    refresh_wanted_ = true;
  }
}

Node* Survey::followRedirect(const Node& from, std::string_view redirect) {
  refresh_wanted_ = true;
  const auto address = redirectTarget(redirect, from.address().host);
  Node* const node = address ? roster_.find(*address) : nullptr;
  return node != nullptr && node->usable() && node->duty().role != NodeRole::unknown ? node
                                                                                     : nullptr;
}

void Survey::close() {
  table_ = {};
  roster_.clear();
  layout_.reset();
  busy_ = false;
}

void Survey::tick(Instant now, bool callers_waiting, bool loop_was_away) {
  if (!layout_) return;
  roster_.watch(now, loop_was_away);
  const bool suspicious = std::ranges::any_of(table_.shards, [now](const Shard& shard) {
    return std::ranges::any_of(shard.servers, [now](const Node* server) {
      return server->usable() && server->silence(now) > suspicious_silence;
    });
  });
  if (!callers_waiting && !suspicious) {
    hurried_since_.reset();
  } else if (!hurried_since_) {
    hurried_since_ = now;
  }
  schedule(now);
}

bool Survey::update(Instant now) {
  if (!context_.nodes_changed || !layout_) return false;
  detectCluster();
  layout_->arrange(table_);
  context_.nodes_changed = false;
  const bool changed = roster_.announce(observer_.on_node_event);
  warnOfChanges();
  schedule(now);
  return changed;
}

void Survey::detectCluster() {
  const auto in_cluster = [](const Node* node) {
    const auto& report = node->report();
    return report && report->in_cluster;
  };
  if (clustered_ || std::ranges::none_of(roster_.nodes(), in_cluster)) return;
  clustered_ = true;
  layout_ = std::make_unique<Cluster>(context_.options, roster_);
}

void Survey::schedule(Instant now) {
  const bool degraded = someShardIsDown();
  const Clock::duration pause = hurried_since_ || refresh_wanted_ ? hurriedPause(now)
                                : degraded                        ? degraded_pause
                                                                  : routine_pause;
  if (now - refreshed_at_ >= pause) {
    refreshed_at_ = now;
    refresh_wanted_ = false;
    ++refreshes_;
    layout_->refresh(now);
  }

  busy_ = hurried_since_ || refresh_wanted_;
  for (Node* node : roster_.nodes()) {
    if (!node->inspecting() && now - node->inspectedAt() >= pauseAfterInspection(*node, now)) {
      layout_->inspect(*node);
    }
    busy_ |= node->healthy() && (node->inspecting() || !node->usable());
  }
}

Clock::duration Survey::hurriedPause(Instant now) const {
  return hurried_since_ && now - *hurried_since_ > longest_hurry ? degraded_pause : hurried_pause;
}

Clock::duration Survey::pauseAfterInspection(const Node& node, Instant now) const {
  if (node.healthy()) {
    if (!node.usable()) return pause_after_doubt;
    return node.duty().role == NodeRole::unknown ? Clock::duration(degraded_pause) : routine_pause;
  }
  // From 75% to 125%, fixed for each probe, so that a fleet does not probe in step.
  std::minstd_rand jitter(static_cast<std::uint32_t>(jitter_seed_ + node.failures()));
  jitter.discard(1);
  const Clock::duration probe_pause =
      context_.options.probe_interval * std::uniform_int_distribution(75, 125)(jitter) / 100;
  if (!hurried_since_ || !someShardIsDown()) return probe_pause;
  // In a Cluster it is nearly always a replica that ends an outage, and the map tells of that.
  return std::min<Clock::duration>(probe_pause, clustered_ ? degraded_pause : hurriedPause(now));
}

bool Survey::someShardIsDown() const {
  return table_.shards.empty() || std::ranges::any_of(table_.shards, [](const Shard& shard) {
           return shard.pickServer(0) == nullptr;
         });
}

std::optional<Error> Survey::hazardOf(const Node& node) const {
  const auto& report = node.report();
  if (context_.options.durability == Durability::memory || !report || !report->hazard) return {};
  return node.blame(
      {ErrorCode::unsafe_store, *report->hazard + ", or accept that with durability=memory"});
}

void Survey::warnOfChanges() {
  std::set<std::string> warnings;
  if (table_.conflict) warnings.insert(table_.conflict->message);
  for (const Node* node : roster_.nodes()) {
    if (const auto hazard = hazardOf(*node)) warnings.insert(hazard->message);
  }
  for (const std::string& warning : warnings) {
    if (!warnings_.contains(warning)) observer_.log(LogLevel::error, warning);
  }
  warnings_ = std::move(warnings);
}

std::optional<Result<void>> Survey::readiness(bool out_of_time) const {
  const auto nodes = roster_.nodes();
  if (nodes.empty() && isLasting(membership_failure_)) return whyUnavailable({});
  if (table_.conflict) return *table_.conflict;
  for (const Node* node : nodes) {
    if (auto hazard = hazardOf(*node)) return *std::move(hazard);
  }
  const bool all_heard = std::ranges::all_of(nodes, [](const Node* node) {
    return node->usable() ? node->duty().role != NodeRole::unknown : node->failures() > 0;
  });
  if (!out_of_time && (!all_heard || !members_known_)) return std::nullopt;

  for (const Shard& shard : table_.shards) {
    if (shard.pickServer(0) != nullptr) return Result<void>();
  }
  const auto lasting = [](const Node* node) { return isLasting(node->lastFailure()); };
  if (out_of_time ||
      (std::ranges::none_of(nodes, &Node::usable) && std::ranges::any_of(nodes, lasting))) {
    return whyUnavailable({});
  }
  return std::nullopt;
}

Error Survey::whyUnavailable(std::optional<Slot> slot) const {
  if (table_.conflict) return *table_.conflict;
  std::vector<Node*> nodes = slot ? table_.shardOf(*slot).servers : std::vector<Node*>();
  if (slot && !table_.shard_of_slot.empty() &&
      table_.shard_of_slot[*slot] == ClusterMap::no_owner) {
    return {ErrorCode::unavailable, "no node of the Cluster has slot " + std::to_string(*slot)};
  }
  if (nodes.empty()) nodes = roster_.nodes();

  std::vector<Error> causes;
  for (const Node* node : nodes) {
    const auto& failure = node->lastFailure();
    if (!node->usable()) {
      causes.push_back(failure ? *failure : node->blame({ErrorCode::unavailable, "no answer yet"}));
    }
  }
  if (membership_failure_) causes.push_back(*membership_failure_);
  if (nodes.empty() && causes.empty()) {
    causes.emplace_back(ErrorCode::unavailable, "the membership has not answered");
  }
  std::ranges::partition(causes, [](const Error& cause) { return isLasting(cause); });

  if (causes.empty() && table_.obstacle) return *table_.obstacle;

  const bool some_answer = std::ranges::any_of(nodes, &Node::usable);
  Error error(causes.empty() ? ErrorCode::unavailable : causes.front().code,
              some_answer ? "none of the nodes that answer is the primary" : "no node is usable");
  for (std::size_t index = 0; index < std::min(causes.size(), most_failures_named); ++index) {
    error.message += (index == 0 ? ": " : "; ") + causes[index].message;
  }
  return error;
}

void Survey::describe(Stats& stats) const {
  stats.topology_refreshes = refreshes_;
  roster_.describe(stats);
}

}  // namespace lanyard::topology
