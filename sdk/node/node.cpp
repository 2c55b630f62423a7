#include "node/node.hpp"

#include <algorithm>
#include <utility>

namespace lanyard::node {

Node::Node(Context& context, io::Destination destination, Caller& caller)
    : context_(context),
      destination_(std::move(destination)),
      reads_(context, *this, caller),
      writes_(context, *this, caller),
      witness_reads_(context, *this, caller, true),
      questions_(context, *this),
      connections_{&reads_, &writes_, &witness_reads_, &questions_.connection()},
      health_(context.options.failure_limit, context.options.failure_window) {}

void Node::send(Lane lane, const Ticket& ticket) {
  ++requests_;
  connections_[static_cast<std::size_t>(lane)]->send(ticket);
}

void Node::ask(std::initializer_list<std::string_view> command, Answer answer) {
  questions_.ask(command, std::move(answer));
}

void Node::doubt() {
  inspected_ok_ = false;
  context_.nodes_changed = true;
}

Error Node::blame(Error error) const {
  error.message = address().toString() + ": " + error.message;
  return error;
}

Error Node::recordFailure(Error error) {
  error = blame(std::move(error));
  last_failure_ = error;
  failed_at_ = Clock::now();
  ++failures_;
  health_.recordFailure(failed_at_);
  doubt();
  if (!health_.healthy()) dropCalls(error);
  return error;
}

void Node::dropCalls(const Error& cause) {
  for (Connection* connection : {&reads_, &writes_, &witness_reads_}) connection->close(cause);
}

void Node::endInspection(bool passed) {
  inspecting_ = false;
  inspected_at_ = Clock::now();
  inspected_ok_ = passed;
  if (passed) health_.recordAnswer();
  context_.nodes_changed = true;
}

void Node::assign(const Duty& duty) {
  const bool demoted = duty_.role == NodeRole::primary && duty.role == NodeRole::replica;
  duty_ = duty;
  // A frozen primary would otherwise keep its calls until they stall.
  if (demoted) dropCalls(blame({ErrorCode::unavailable, "it is no longer the primary"}));

  // WAIT must give up before the connection looks stalled, and in time to tell the caller why.
  const Options& options = context_.options;
  const auto patience = std::max(std::min(options.stall_timeout / 2, options.timeout / 3),
                                 std::chrono::milliseconds(1));
  writes_.setGuard({.replicas = duty.confirming_replicas, .patience = patience});
  reads_.setGuard({.primary = duty.check_role_on_reads});
}

void Node::setClock(std::chrono::microseconds time) {
  // Bounded so that a nonsensical clock cannot overflow nanoseconds.
  constexpr std::chrono::microseconds latest = std::chrono::years(250);
  clock_offset_ = std::clamp(time, {}, latest) - Clock::now().time_since_epoch();
}

std::chrono::milliseconds Node::serverTimeAt(Instant instant) const {
  return std::chrono::floor<std::chrono::milliseconds>(instant.time_since_epoch() + clock_offset_);
}

void Node::watch(Instant now, bool loop_was_away) {
  for (Connection* connection : connections_) {
    if (loop_was_away) connection->forgiveSilence(now);
    connection->failIfStalled(now);
  }
}

Clock::duration Node::silence(Instant now) const {
  Clock::duration longest{};
  for (const Connection* connection : connections_) {
    longest = std::max(longest, connection->silence(now));
  }
  return longest;
}

bool Node::idle() const {
  return !inspecting_ && std::ranges::all_of(connections_, &Connection::idle);
}

std::size_t Node::openConnections() const {
  return static_cast<std::size_t>(std::ranges::count_if(connections_, &Connection::connected));
}

}  // namespace lanyard::node
