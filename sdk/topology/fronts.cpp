#include "topology/fronts.hpp"

#include <algorithm>

#include "base/key_space.hpp"
#include "base/random.hpp"
#include "lua/store_id.hpp"
#include "node/refusal.hpp"

namespace lanyard::topology {
namespace {

using node::Node;

constexpr std::size_t id_length = 22;
constexpr std::string_view nonce_life_millis = "60000";

}  // namespace

Fronts::Fronts(const Options& options, Roster& roster)
    : Layout(options, roster), key_prefix_(keyPrefix(options)) {}

void Fronts::inspect(Node& node) {
  if (!node.usable()) fronts_[node.address()].admitted = false;
  node.beginInspection();
  node.ask({"EVAL", lua::store_id.text, "1", key_prefix_ + "store", randomId(id_length)},
           [this, &node](const Result<resp::Frame>& reply) {
             if (!acceptable(node, reply, resp::Type::array, "EVAL")) return;
             const auto fields = reply->elements();
             if (fields.size() != 2) return failInspection(node, node::unexpectedReply("EVAL"));
             node.setClock(std::chrono::microseconds(fields[1].integer()));
             onIdentified(node, fields[0].text());
           });
}

void Fronts::onIdentified(Node& node, std::string_view store_id) {
  Front& front = fronts_[node.address()];
  front.store_id = store_id;
  if (store_id != store_id_) front.admitted = false;
  if (Node* const member = anyMember(); member != nullptr && !front.admitted) {
    challenge(node, *member);
  } else if (front.failed_challenge) {
    failInspection(node, {ErrorCode::unavailable, "it was not a front of the same store"});
  } else {
    node.endInspection(true);
  }
}

void Fronts::challenge(Node& newcomer, Node& member) {
  const std::string nonce = randomId(id_length);
  const std::string key = key_prefix_ + "nonce:" + nonce;
  const Error stranger(ErrorCode::conflict,
                       "it is not a front of the same store as " + member.address().toString());
  const auto read_back = [=, this, &newcomer](const Result<resp::Frame>& reply) {
    const bool absent = reply.ok() && reply->is(resp::Type::null);
    if (!absent && !acceptable(newcomer, reply, resp::Type::bulk, "GET")) return;
    const bool failed = fronts_[newcomer.address()].failed_challenge = reply->text() != nonce;
    if (failed) return failInspection(newcomer, stranger);
    admit(newcomer);
    newcomer.endInspection(true);
  };
  member.ask({"SET", key, nonce, "PX", nonce_life_millis},
             [=, &newcomer](const Result<resp::Frame>& reply) {
               if (!reply.ok()) return newcomer.endInspection(false);
               if (reply->is(resp::Type::error)) {
                 return failInspection(newcomer, node::describeRefusal(*reply));
               }
               newcomer.ask({"GET", key}, read_back);
             });
}

void Fronts::admit(const Node& node) {
  Front& front = fronts_[node.address()];
  front.admitted = front.ever_admitted = true;
  store_id_ = front.store_id;
}

Node* Fronts::anyMember() const {
  const Instant now = Clock::now();
  Node* quickest = nullptr;
  for (const auto& [address, front] : fronts_) {
    Node* const node = roster().find(address);
    if (!front.admitted || node == nullptr || !node->usable()) continue;
    if (quickest == nullptr || node->silence(now) < quickest->silence(now)) quickest = node;
  }
  return quickest;
}

void Fronts::admitFirst(RoutingTable& table) {
  std::map<std::string, std::vector<Node*>> by_store;
  for (Node* node : roster().nodes()) {
    // The very first choice is a vote, so it waits for everyone who may yet answer.
    if (store_id_.empty() && !node->usable() && node->failures() == 0) return;
    if (node->usable()) by_store[fronts_[node->address()].store_id].push_back(node);
  }
  std::vector<std::vector<Node*>> stores;
  for (auto& [store_id, nodes] : by_store) {
    const bool trusted = std::ranges::any_of(
        nodes, [&](const Node* node) { return fronts_[node->address()].ever_admitted; });
    if (store_id == store_id_) return admit(*nodes.front());
    if (store_id_.empty() || trusted) stores.push_back(nodes);
  }
  std::ranges::sort(stores, std::greater(), [](const auto& nodes) { return nodes.size(); });
  if (stores.size() > 1 && stores[0].size() == stores[1].size()) {
    table.conflict.emplace(ErrorCode::conflict, stores[0].front()->address().toString() + " and " +
                                                    stores[1].front()->address().toString() +
                                                    " are not fronts of the same store");
  } else if (!stores.empty()) {
    admit(*stores.front().front());
  } else if (!by_store.empty()) {
    table.conflict.emplace(ErrorCode::conflict,
                           by_store.begin()->second.front()->address().toString() +
                               " is not a front of the store that this client has been using");
  }
}

void Fronts::retireLeavers() {
  const auto nodes = roster().nodes();
  const auto left = [&](const Node* node) { return roster().originOf(*node) != Origin::listed; };
  // Never the last way to serve.
  const bool replaceable = std::ranges::any_of(nodes, [&](const Node* node) {
    return !left(node) && node->usable() && fronts_[node->address()].admitted;
  });
  for (const Node* node : nodes) {
    if (replaceable && left(node)) roster().retire(*node);
  }
  std::erase_if(fronts_, [&](const auto& named) { return roster().find(named.first) == nullptr; });
}

void Fronts::arrange(RoutingTable& table) {
  table.conflict.reset();
  const bool had_member = anyMember() != nullptr;
  if (!had_member) admitFirst(table);
  const bool first_admitted = !had_member && anyMember() != nullptr;
  retireLeavers();

  Shard shard;
  for (Node* node : roster().nodes()) {
    const Front& front = fronts_[node->address()];
    // A member that is down keeps its place, so that the others keep their users.
    if (front.admitted || (front.ever_admitted && !node->usable())) {
      node->assign({NodeRole::front});
      shard.servers.push_back(node);
    } else if (node->usable()) {
      node->assign({NodeRole::unknown});
      if (first_admitted && !node->inspecting()) inspect(*node);
    }
  }
  table.shards = {std::move(shard)};
}

}  // namespace lanyard::topology
