#include "pool/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "base/random.hpp"
#include "base/text.hpp"
#include "node/refusal.hpp"
#include "options/duration.hpp"
#include "pool/riders.hpp"
#include "pool/testimony.hpp"
#include "pool/wire.hpp"

namespace lanyard::pool {
namespace {

using namespace std::chrono_literals;
using node::Lane;
using node::Node;

constexpr std::size_t writer_id_length = 12;
// Two nodes that have yet to hear the same gossip can send a call back and forth.
constexpr std::uint32_t most_redirects = 3;
constexpr auto longest_pause = 32ms;
// Such a call is also woken by any change in the nodes.
constexpr auto unroutable_pause = 100ms;

/// A script with many arguments keeps the server silent for long. Taken for a stall, it would be
/// resent to a server that is still running it, and never succeed.
decltype(Request::blocks_for) serverTimeFor(const Request& request) {
  constexpr std::size_t bytes_per_millisecond = 512;
  constexpr std::size_t least_millis = 100;
  constexpr std::size_t most_millis = 10'000;
  const std::size_t millis = request.words.size() / bytes_per_millisecond;
  if (request.script == nullptr || millis < least_millis) return request.blocks_for;
  return decltype(Request::blocks_for)(std::min(millis, most_millis));
}

Clock::duration pauseAfter(std::uint32_t setbacks) {
  if (setbacks <= 1) return {};
  return std::min(1ms * (1 << std::min(setbacks - 2, 8U)), longest_pause);
}

}  // namespace

Error closedError() {
  return {ErrorCode::closed, "the client is closed"};
}

Dispatcher::Dispatcher(const Options& options, io::Loop& loop, topology::Survey& survey)
    : options_(options), loop_(loop), survey_(survey), writer_id_(randomId(writer_id_length)) {}

void Dispatcher::start(Call& call) {
  ++counts_.calls;
  if (closed_ && !call.error) call.error = std::make_unique<Error>(closedError());
  if (call.error) {
    ++counts_.failed_calls;
    loop_.finish(call);
    return;
  }
  if (call.request.access == Access::write_once) {
    if (!survey_.table().one_key_space) call.line = call.request.receipt_prefix;
    Call* const last = ledger_.lastInLineOf(call);
    if (last != nullptr && canRide(*last, call, options_.timeout))
      return ledger_.addRider(*last, call);
  }
  ledger_.add(call);
  route(call);
}

void Dispatcher::route(Call& call) {
  if (const Call* earlier = call.earlier; earlier != nullptr && earlier->out_of_line) {
    call.unroutable = earlier->unroutable;
    return park(call, earlier->parked ? earlier->retry_at : Clock::now() + 1ms);
  }
  const Request& request = call.request;
  const topology::Shard& shard = survey_.table().shardOf(request.slot);
  call.unroutable = false;
  call.redirects = 0;
  if (Node* const server = shard.pickServer(std::size_t{request.slot} + call.setbacks)) {
    return send(call, *server, request.writes() ? Lane::write : Lane::read);
  }
  if (mayBeWitnessed(request.access)) {
    for (Node* witness : shard.pickWitnesses()) {
      ++call.witnesses_left;
      send(call, *witness, Lane::witness);
    }
  }
  call.unroutable = true;
  if (call.witnesses_left == 0) park(call, Clock::now() + unroutable_pause);
}

void Dispatcher::send(Call& call, Node& node, Lane lane, bool asking) {
  call.out_of_line = false;
  node.send(lane, {call.id, call.attempt, serverTimeFor(call.request), asking});
}

void Dispatcher::park(Call& call, Instant retry_at) {
  // Later writes that are already on their way will be refused. New ones must wait for all of
  // those to be resent, or each would be refused in turn for as long as writes keep coming.
  for (Call* write = &call; write != nullptr && !write->out_of_line; write = write->later) {
    write->out_of_line = true;
  }
  ledger_.park(call, retry_at);
}

void Dispatcher::resume(Instant now) {
  for (const std::uint64_t id : ledger_.takeDue(now)) {
    if (Call* const call = ledger_.find(id)) {
      ledger_.unpark(*call);
      route(*call);
    }
  }
}

Call* Dispatcher::current(const node::Ticket& ticket) const {
  Call* const call = ledger_.find(ticket.request);
  return call != nullptr && call->attempt == ticket.attempt ? call : nullptr;
}

bool Dispatcher::encode(Node& node, const node::Ticket& ticket, std::string& out) {
  Call* const call = current(ticket);
  if (call == nullptr) return false;
  if (call->request.access == Access::write_once) {
    // Every copy that may be applied must carry one expiry, or it could outlive the receipt.
    if (!call->maybe_applied) {
      call->receipt_expiry = node.serverTimeAt(call->deadline) + receipt_margin;
    }
    call->on_the_wire = call->sealed = true;
  }
  appendCall(*call, writer_id_, out);
  return true;
}

void Dispatcher::onReply(Node& node, const node::Ticket& ticket, resp::Frame reply,
                         bool guard_passed) {
  Call* const call = current(ticket);
  if (call == nullptr) return;
  if (reply.is(resp::Type::error)) {
    onRefusal(*call, node, reply);
  } else if (!guard_passed) {
    onUnconfirmed(*call, node);
  } else if (call->witnesses_left > 0) {
    onTestimony(*call, reply);
  } else {
    succeed(*call, reply);
  }
}

void Dispatcher::onLost(Node& /*node*/, const node::Ticket& ticket, const Error& cause) {
  if (Call* const call = current(ticket)) setBack(*call, cause);
}

void Dispatcher::onRefusal(Call& call, Node& node, resp::Frame reply) {
  const auto word = reply.errorWord();
  Error error = node.blame(node::describeRefusal(reply));
  const bool temporary =
      error.code == ErrorCode::unavailable || error.code == ErrorCode::too_few_copies;
  const bool before_any_change = temporary || word == "NOSCRIPT" || word == "EARLY" ||
                                 word == "LATE" || word == "OOM" || word == "MISCONF" ||
                                 word == "NOPERM" || word == "NOAUTH";
  // Any other error may have come from the middle of a script, which has no rollback.
  if (before_any_change) call.on_the_wire = false;

  if (word == "NOSCRIPT" && !call.send_script_text) {
    call.send_script_text = true;
    resendAfter(call, {});
  } else if (word == "EARLY") {
    resendAfter(call, 1ms);
  } else if (word == "LATE") {
    onLate(call, node, reply);
  } else if (word == "MOVED" || word == "ASK") {
    if (!followRedirect(call, node, reply)) setBack(call, std::move(error));
  } else if (temporary) {
    const bool node_changed = word == "READONLY" || word == "MASTERDOWN" || word == "UNBLOCKED" ||
                              word == "LOADING" || word == "BUSY";
    if (node_changed) node.doubt();
    setBack(call, std::move(error));
  } else {
    fail(call, std::move(error));
  }
}

bool Dispatcher::followRedirect(Call& call, const Node& from, resp::Frame reply) {
  Node* const target = survey_.followRedirect(from, reply.text());
  if (target == nullptr || ++call.redirects > most_redirects) return false;
  endAttempt(call);
  call.unroutable = false;
  send(call, *target, call.request.writes() ? Lane::write : Lane::read, reply.errorWord() == "ASK");
  return true;
}

void Dispatcher::onLate(Call& call, Node& node, resp::Frame reply) {
  if (const auto micros = parseNumber<std::int64_t>(split(reply.text(), ' ').back())) {
    node.setClock(std::chrono::microseconds(*micros));
  }
  Error late = node.blame({ErrorCode::timeout, "by its clock the write arrived too late"});
  if (!call.maybe_applied) return setBack(call, std::move(late));
  fail(call, call.error ? *call.error : std::move(late));
}

void Dispatcher::onUnconfirmed(Call& call, Node& node) {
  if (!call.request.writes()) {
    node.doubt();
    return setBack(call, node.blame({ErrorCode::unavailable, "it is no longer the primary"}));
  }
  const unsigned needed = node.duty().confirming_replicas + 1;
  setBack(call, node.blame({ErrorCode::too_few_copies,
                            "too few copies: a write needs " + std::to_string(needed) +
                                ", and its replicas did not confirm it (if some have been "
                                "removed for good, set the copies option)"}));
}

void Dispatcher::onTestimony(Call& call, resp::Frame reply) {
  const bool first = call.reply.empty();
  if (!isFinding(reply) ||
      (!first && !agree(call.request.access, resp::Frame(call.reply), reply))) {
    resendAfter(call, longest_pause);
  } else if (--call.witnesses_left == 0) {
    ++counts_.replica_reads;
    succeed(call, reply);
  } else if (first) {
    call.reply = reply.bytes();
  }
}

void Dispatcher::endAttempt(Call& call) {
  ++counts_.resends;
  ++call.attempt;
  call.maybe_applied |= std::exchange(call.on_the_wire, false);
  call.witnesses_left = 0;
  call.reply.clear();
}

void Dispatcher::resendAfter(Call& call, Clock::duration pause) {
  endAttempt(call);
  park(call, pause == Clock::duration() ? Instant() : Clock::now() + pause);
}

void Dispatcher::setBack(Call& call, Error cause) {
  call.error = std::make_unique<Error>(std::move(cause));
  resendAfter(call, pauseAfter(++call.setbacks));
}

void Dispatcher::succeed(Call& call, resp::Frame reply) {
  call.reply = reply.bytes();
  call.error.reset();
  if (!call.riders.empty()) shareOutReply(call);
  finish(call);
}

void Dispatcher::finish(Call& call) {
  const auto end = [this](Call& ended) {
    if (ended.error) ++counts_.failed_calls;
    loop_.finish(ended);
  };
  ledger_.remove(call);
  const std::vector<Call*> riders = std::move(call.riders);
  end(call);
  for (Call* rider : riders) end(*rider);
}

void Dispatcher::fail(Call& call, Error error) {
  if (call.on_the_wire || call.maybe_applied) {
    error.outcome = Outcome::unknown;
    error.message += "; the outcome of the write is unknown";
  } else if (call.request.access == Access::write_once) {
    error.message += "; the write was not applied";
  }
  for (Call* rider : call.riders) rider->error = std::make_unique<Error>(error);
  call.error = std::make_unique<Error>(std::move(error));
  finish(call);
}

void Dispatcher::expire(Instant now) {
  for (Call* call = ledger_.oldest(); call != nullptr && call->deadline <= now;
       call = ledger_.oldest()) {
    fail(*call, whyExpired(*call));
  }
}

Error Dispatcher::whyExpired(const Call& call) const {
  const Call* held_up = &call;
  if (!call.error && call.earlier != nullptr) held_up = call.earlier;
  Error error = call.unroutable  ? survey_.whyUnavailable(call.request.slot)
                : held_up->error ? *held_up->error
                                 : Error(ErrorCode::timeout, "the node did not answer");
  error.message = "gave up after " + formatDuration(options_.timeout) + ": " + error.message;
  return error;
}

void Dispatcher::close() {
  closed_ = true;
  while (Call* const call = ledger_.oldest()) fail(*call, closedError());
}

void Dispatcher::describe(Stats& stats) const {
  stats = counts_;
  stats.pending_calls = ledger_.size();
}

}  // namespace lanyard::pool
