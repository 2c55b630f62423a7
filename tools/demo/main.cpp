// Two application servers share sessions while a storage node dies and comes back.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <stdexcept>
#include <string_view>

#include "demo/app_server.hpp"
#include "demo/gateway.hpp"
#include "demo/load.hpp"
#include "demo/narration.hpp"
#include "demo/stage.hpp"

namespace lanyard::demo {
namespace {

bool seesAllNodes(const AppServer& server) {
  const auto nodes = server.client().stats().nodes;
  return std::ranges::count(nodes, NodeState::healthy, &NodeStats::state) == node_count;
}

class Story {
 public:
  explicit Story(Stage& stage) : stage_(stage), a_("A", stage.url()), b_("B", stage.url()) {}

  void tell() {
    say(stage_.description(), ":\n  ", stage_.url());
    await([&] { return seesAllNodes(a_) && seesAllNodes(b_); }, "every node is healthy");
    shareSession();

    Load load(a_.client(), b_.client());
    say("\n2. ", Load::users, " more users write on one server and read back on the other.");
    runForASecond(load);
    loseNode();
    runForASecond(load);
    regainNode();
    runForASecond(load);
    logOut();
    load.stop();
    conclude(load.tally());
  }

 private:
  void shareSession() {
    say("\n1. Application servers A and B share a session.");
    logged_in_at_ = *a_.client().now();
    *a_.client().set(cart_, "2 books");
    say("   Alice logs in on A and fills her cart.");
    const auto cart = *b_.client().get(cart_);
    require(cart == "2 books", "B reads the cart that A wrote");
    say("   B reads her cart: ", cart.value(), ".");
  }

  static void runForASecond(const Load& load) {
    const Tally before = load.tally();
    const auto start = Clock::now();
    await(
        [&] {
          return Clock::now() - start >= std::chrono::seconds(1) &&
                 load.tally().calls > before.calls + 2 * Load::users;
        },
        "calls go on");
    const Tally after = load.tally();
    say("   ", after.calls - before.calls, " calls in ", inMillis(Clock::now() - start),
        ". So far ", after.failed_calls, " failed.");
  }

  void loseNode() {
    say("\n3. A node dies under that load.");
    forgetEvents();
    say("   ", stage_.killVictim());
    for (const AppServer* server : {&a_, &b_}) {
      const NodeEvent event = awaitVictim(*server, NodeState::unhealthy);
      say("   ", server->name(), " marks it unhealthy: ", event.reason);
    }
    say("   ", stage_.failOver());
  }

  void regainNode() {
    say("\n4. The node comes back.");
    forgetEvents();
    say("   ", stage_.restartVictim());
    for (const AppServer* server : {&a_, &b_}) {
      const NodeEvent event = awaitVictim(*server, NodeState::healthy);
      say("   ", server->name(), " probes it and finds a healthy ", toString(event.role), ".");
    }
  }

  void logOut() {
    say("\n5. Alice logs out everywhere, on A.");
    require(*b_.client().get(cart_) == "2 books", "her cart outlived the node");
    const auto revoked_on_b = [&](Stamp login) { return *b_.client().isRevoked("alice", login); };
    require(!revoked_on_b(logged_in_at_), "her login is valid before the logout");

    const auto start = Clock::now();
    *a_.client().revoke(Principal::user("alice"));
    await([&] { return revoked_on_b(logged_in_at_); }, "B learns of the logout");
    say("   Within ", inMillis(Clock::now() - start), " B answers from memory: revoked.");

    require(!revoked_on_b(*a_.client().now()), "a later login is valid");
    say("   She logs in again, and B answers: valid.");
  }

  void conclude(const Tally& tally) const {
    say('\n', tally.calls, " calls, ", tally.failed_calls, " failed, ", tally.wrong_values,
        " wrong values, ", a_.client().stats().resends + b_.client().stats().resends,
        " resends. The slowest took ", inMillis(tally.slowest_call), ".");
    require(tally.failed_calls == 0 && tally.wrong_values == 0,
            "no call goes wrong, but: " + tally.first_fault);
  }

  void forgetEvents() {
    a_.forgetEvents();
    b_.forgetEvents();
  }

  [[nodiscard]] NodeEvent awaitVictim(const AppServer& server, NodeState state) const {
    std::optional<NodeEvent> event;
    await([&] { return (event = server.findEvent(stage_.victim(), state)).has_value(); },
          server.name() + " finds the node " + std::string(toString(state)));
    return event.value();
  }

  Stage& stage_;
  AppServer a_;
  AppServer b_;
  const Key cart_{"alice", "shop", "cart"};
  Stamp logged_in_at_;
};

}  // namespace
}  // namespace lanyard::demo

int main(int argc, char** argv) {
  using namespace lanyard::demo;
  const bool real = argc == 2 && std::string_view(argv[1]) == "--real";
  if (argc > 1 && !real) {
    std::cerr << "usage: lanyard-demo [--real]\n";
    return 2;
  }
  try {
    Story(*(real ? startRealStage() : startMockStage())).tell();
#if LANYARD_WITH_MYSQL
    if (real) showGateway();
#endif
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << "The demo failed: " << failure.what() << '\n';
    return 1;
  }
}
