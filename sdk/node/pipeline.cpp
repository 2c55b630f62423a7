#include "node/pipeline.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "node/refusal.hpp"
#include "resp/writer.hpp"

namespace lanyard::node {
namespace {

constexpr std::size_t batch_bytes = std::size_t{256} << 10U;
constexpr std::size_t most_in_flight = 16'384;
constexpr std::size_t largest_kept_buffer = std::size_t{4} << 20U;
constexpr std::size_t quoted_bytes = 8;

void recycle(std::string& buffer) {
  buffer.clear();
  if (buffer.capacity() > largest_kept_buffer) buffer.shrink_to_fit();
}

std::optional<Error> judgeGreeting(resp::Frame reply) {
  // These two refuse PING while still serving reads or INFO.
  if (reply.errorWord() == "MISCONF" || reply.errorWord() == "MASTERDOWN") return std::nullopt;
  if (reply.is(resp::Type::error)) return describeRefusal(reply);
  if (reply.text() != "OK" && reply.text() != "PONG") return unexpectedReply("PING");
  return std::nullopt;
}

bool saysPrimary(resp::Frame role) {
  const auto elements = role.elements();
  return !elements.empty() && elements.front().text() == "master";
}

}  // namespace

void Pipeline::greet(const std::vector<std::string>& commands, std::string& out) {
  for (const std::string& command : commands) {
    out += command;
    expected_.push_back({Kind::greeting});
    ++barriers_;
  }
}

bool Pipeline::canSend() const {
  return !queued_.empty() && barriers_ == 0 && expected_.size() < most_in_flight;
}

std::chrono::milliseconds Pipeline::send(const Guard& guard, std::string& out) {
  const bool guarded = guard.replicas > 0 || guard.primary;
  const std::size_t expected_before = expected_.size();
  std::chrono::milliseconds blocks_for{};
  for (; canSend() && out.size() < batch_bytes; queued_.pop_front()) {
    const Ticket& ticket = queued_.front();
    const std::size_t start = out.size();
    if (ticket.asking) resp::appendCommand(out, {"ASKING"});
    if (!sender_.encode(ticket, out)) {
      out.resize(start);
      continue;
    }
    if (ticket.asking) expected_.push_back({Kind::ignored});
    expected_.push_back({guarded ? Kind::guarded_reply : Kind::reply, ticket});
    blocks_for += ticket.blocks_for;
  }
  if (guarded && expected_.size() > expected_before) appendGuard(guard, out);
  return blocks_for;
}

void Pipeline::appendGuard(const Guard& guard, std::string& out) {
  if (guard.primary) {
    resp::appendCommand(out, {"ROLE"});
    expected_.push_back({Kind::role});
    return;
  }
  resp::appendCommand(
      out, {"WAIT", std::to_string(guard.replicas), std::to_string(guard.patience.count())});
  expected_.push_back({Kind::wait, {}, guard.replicas});
  ++barriers_;
}

std::optional<Error> Pipeline::receive(std::string_view bytes) {
  if (partial_reply_.empty()) {
    auto error = consume(bytes);
    partial_reply_ = bytes;
    return error;
  }
  partial_reply_ += bytes;
  std::string_view rest = partial_reply_;
  auto error = consume(rest);
  if (rest.empty()) {
    recycle(partial_reply_);
  } else {
    partial_reply_.erase(0, partial_reply_.size() - rest.size());
  }
  return error;
}

std::optional<Error> Pipeline::consume(std::string_view& bytes) {
  while (!bytes.empty()) {
    const auto [status, size] = scanner_.scan(bytes);
    if (status == resp::Scanner::Status::incomplete) break;
    if (status == resp::Scanner::Status::too_large) {
      return Error(ErrorCode::too_large,
                   "its reply is over " + std::to_string(limits::reply_bytes) + " bytes");
    }
    if (status == resp::Scanner::Status::malformed) {
      // Past the greeting, the bytes could be a stored value.
      const bool greeting = !expected_.empty() && expected_.front().kind == Kind::greeting;
      return Error(ErrorCode::protocol, greeting ? "it is not Valkey or Redis: it answered \"" +
                                                       printable(bytes, quoted_bytes) + "\""
                                                 : "it sent a malformed reply");
    }
    if (auto error = accept(resp::Frame(bytes.substr(0, size)))) return error;
    bytes.remove_prefix(size);
  }
  return std::nullopt;
}

std::optional<Error> Pipeline::accept(resp::Frame reply) {
  if (expected_.empty()) return Error(ErrorCode::protocol, "it sent a reply to no request");
  const Expected expected = expected_.front();
  expected_.pop_front();
  if (expected.kind == Kind::greeting || expected.kind == Kind::wait) --barriers_;

  switch (expected.kind) {
    case Kind::greeting:
      return judgeGreeting(reply);
    case Kind::ignored:
      break;
    case Kind::reply:
      sender_.onReply(expected.ticket, reply, true);
      break;
    case Kind::guarded_reply:
      held_.push_back({expected.ticket, reply.bytes().size()});
      held_bytes_ += reply.bytes();
      break;
    case Kind::wait:
    case Kind::role:
      if (reply.errorWord() == "NOPERM") return describeRefusal(reply);
      releaseHeld(expected.kind == Kind::role ? saysPrimary(reply)
                                              : reply.integer() >= expected.replicas);
      break;
  }
  return std::nullopt;
}

void Pipeline::releaseHeld(bool guard_passed) {
  std::string_view bytes = held_bytes_;
  for (const auto& [ticket, size] : held_) {
    sender_.onReply(ticket, resp::Frame(bytes.substr(0, size)), guard_passed);
    bytes.remove_prefix(size);
  }
  held_.clear();
  recycle(held_bytes_);
}

std::vector<Ticket> Pipeline::abandon() {
  std::vector<Ticket> tickets;
  for (const Held& held : held_) tickets.push_back(held.ticket);
  for (const Expected& expected : expected_) {
    if (expected.kind == Kind::reply || expected.kind == Kind::guarded_reply) {
      tickets.push_back(expected.ticket);
    }
  }
  tickets.insert(tickets.end(), queued_.begin(), queued_.end());
  queued_.clear();
  expected_.clear();
  // An outage's backlog must not set the size of these for good.
  held_.clear();
  held_.shrink_to_fit();
  std::string().swap(held_bytes_);
  std::string().swap(partial_reply_);
  barriers_ = 0;
  scanner_ = resp::Scanner(limits::reply_bytes);
  return tickets;
}

}  // namespace lanyard::node
