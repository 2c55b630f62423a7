#include "faults/campaign/schedule.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <thread>
#include <utility>

#include "pool/wire.hpp"
#include "topology/slot.hpp"

namespace lanyard::campaign {
namespace {

using namespace std::chrono_literals;
using std::this_thread::sleep_for;
using topology::slotOf;

/// Well short of the node timeout, and long enough for every client to make several calls.
constexpr auto moment = 300ms;
constexpr auto past_the_node_timeout = 1500ms;
constexpr std::string_view journal_tag = "journal";

void await(const std::string& event, const std::function<bool()>& happened) {
  if (!stack::waitUntil(happened)) throw std::runtime_error("gave up waiting for " + event);
}

}  // namespace

std::vector<Schedule::Kind> Schedule::table() {
  return {{"kill-primary", &Schedule::killPrimary},
          {"freeze-primary", &Schedule::freezePrimary},
          {"pause-primary", &Schedule::pausePrimary},
          {"isolate-primary", &Schedule::isolatePrimary},
          {"kill-replica", &Schedule::killReplica},
          {"freeze-replica", &Schedule::freezeReplica},
          {"move-slots", &Schedule::moveSlots},
          {"drop-replies", &Schedule::dropReplies},
          {"delay-requests", &Schedule::delayRequests},
          {"delay-past-expiry", &Schedule::delayPastExpiry},
          {"starve-feed", &Schedule::starveFeed},
          {"stop-zookeeper", &Schedule::stopZooKeeper}};
}

std::vector<std::string> Schedule::kinds() {
  std::vector<std::string> names;
  for (const Kind& kind : table()) names.emplace_back(kind.name);
  return names;
}

Schedule::Schedule(Site& site, std::uint64_t seed, std::vector<std::string> chosen,
                   std::chrono::milliseconds feed_outage)
    : site_(site),
      cluster_(site.cluster()),
      random_(seed),
      chosen_(std::move(chosen)),
      feed_outage_(feed_outage) {}

std::string Schedule::strikeNext() {
  const std::size_t place = struck_++ % chosen_.size();
  if (place == 0) std::ranges::shuffle(chosen_, random_);
  for (const Kind& kind : table()) {
    if (chosen_[place] == kind.name) (this->*kind.strike)();
  }
  // The next fault must find three copies of everything, moved slots included.
  cluster_.settle();
  sleep_for(moment);
  return chosen_[place];
}

std::string Schedule::anyOf(const Users& users) {
  return users.uid(static_cast<unsigned>(below(users.count)));
}

std::size_t Schedule::anySlot() {
  return below(4) == 0 ? slotOf(journal_tag) : slotOf(anyOf(counters));
}

stack::StoreServer& Schedule::anyReplica() {
  const auto replicas = cluster_.replicasOf(anySlot());
  return cluster_.node(replicas.at(below(replicas.size())));
}

void Schedule::awaitPromotion(std::size_t slot, std::size_t old_primary) {
  await("a promotion", [&] { return cluster_.primaryOf(slot) != old_primary; });
}

void Schedule::killPrimary() {
  const std::size_t slot = anySlot();
  const std::size_t primary = cluster_.primaryOf(slot);
  cluster_.node(primary).kill();
  awaitPromotion(slot, primary);
  cluster_.node(primary).restart();
}

void Schedule::freezePrimary() {
  const std::size_t slot = anySlot();
  const std::size_t primary = cluster_.primaryOf(slot);
  cluster_.node(primary).freeze();
  awaitPromotion(slot, primary);
  // On waking it serves old reads until it hears the news, so the clients get to hear first.
  cluster_.settle();
  sleep_for(moment);
  cluster_.node(primary).thaw();
}

void Schedule::pausePrimary() {
  stack::StoreServer& primary = cluster_.node(cluster_.primaryOf(anySlot()));
  primary.freeze();
  sleep_for(moment);
  primary.thaw();
}

void Schedule::isolatePrimary() {
  const std::size_t slot = slotOf(anyOf(counters));
  const std::size_t primary = cluster_.primaryOf(slot);
  stack::Shell shell = cluster_.node(primary).shell();
  // Frozen replicas would still get the writes, from their sockets' buffers.
  shell.require({"ACL", "SETUSER", "default", "-psync", "-sync"});
  shell.require({"CLIENT", "KILL", "TYPE", "replica"});
  sleep_for(moment);
  cluster_.node(primary).kill();
  awaitPromotion(slot, primary);
  cluster_.node(primary).restart();
}

void Schedule::killReplica() {
  stack::StoreServer& replica = anyReplica();
  replica.kill();
  sleep_for(moment);
  replica.restart();
}

void Schedule::freezeReplica() {
  stack::StoreServer& replica = anyReplica();
  replica.freeze();
  sleep_for(past_the_node_timeout);
  replica.thaw();
}

void Schedule::moveSlots() {
  for (const std::size_t slot : {anySlot(), std::size_t{slotOf(anyOf(shared_users))}}) {
    auto targets = cluster_.primaries();
    std::erase(targets, cluster_.primaryOf(slot));
    stack::SlotMove move = cluster_.beginMove(slot, targets.at(below(targets.size())));
    sleep_for(moment);
    move.finish();
    cluster_.settle();
  }
}

void Schedule::dropReply(Action action, const Users& users) {
  const std::string uid = anyOf(users);
  test::Relay& relay = site_.relay(cluster_.primaryOf(slotOf(uid)));
  const std::size_t before = relay.droppedReplies();
  relay.dropNextReply(valuePrefix(action, uid));
  await("a reply to drop", [&] { return relay.droppedReplies() > before; });
}

void Schedule::dropReplies() {
  for (int drops = 0; drops < 4; ++drops) dropReply(Action::compare_and_set, counters);
  dropReply(Action::set, shared_users);
}

void Schedule::delayFirstCopies(std::chrono::milliseconds delay) {
  std::set<test::Relay*> holders;
  for (unsigned tries = 0; tries < visitors.count; ++tries) {
    const std::string uid = anyOf(visitors);
    test::Relay& relay = site_.relay(cluster_.primaryOf(slotOf(uid)));
    if (holders.insert(&relay).second) relay.holdNextRequest(valuePrefix(Action::set, uid));
  }
  await("requests to hold", [&] { return std::ranges::all_of(holders, &test::Relay::holding); });
  sleep_for(delay);
  for (test::Relay* relay : holders) relay->deliverHeld();
}

void Schedule::delayRequests() {
  delayFirstCopies(moment);
}

void Schedule::delayPastExpiry() {
  delayFirstCopies(Options().timeout + pool::receipt_margin + moment);
}

void Schedule::starveFeed() {
  stack::Shell shell = cluster_.node(cluster_.primaryOf(slotOf(journal_tag))).shell();
  shell.require({"ACL", "SETUSER", "default", "-xread"});
  sleep_for(feed_outage_);
  shell.require({"ACL", "SETUSER", "default", "+xread"});
}

void Schedule::stopZooKeeper() {
  site_.zooKeeper().kill();
  sleep_for(moment);
  site_.zooKeeper().restart();
}

}  // namespace lanyard::campaign
