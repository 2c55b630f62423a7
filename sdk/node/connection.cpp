#include "node/connection.hpp"

#include <algorithm>
#include <utility>

#include "node/node.hpp"
#include "options/duration.hpp"
#include "resp/writer.hpp"

namespace lanyard::node {
namespace {

std::vector<std::string> greeting(const Options& options, bool cluster_replica_reads) {
  std::vector<std::string> commands;
  if (!options.password.empty()) {
    if (options.user.empty()) {
      resp::appendCommand(commands.emplace_back(), {"AUTH", options.password});
    } else {
      resp::appendCommand(commands.emplace_back(), {"AUTH", options.user, options.password});
    }
  }
  if (options.database != 0) {
    resp::appendCommand(commands.emplace_back(), {"SELECT", std::to_string(options.database)});
  }
  if (cluster_replica_reads) resp::appendCommand(commands.emplace_back(), {"READONLY"});
  resp::appendCommand(commands.emplace_back(), {"PING"});
  return commands;
}

}  // namespace

void Context::flush() {
  while (!unflushed.empty()) {
    Connection* const connection = unflushed.back();
    unflushed.pop_back();
    connection->flush();
  }
}

Connection::Connection(Context& context, Node& node, Caller& caller, bool replica_reads)
    : context_(context), node_(node), caller_(caller), replica_reads_(replica_reads) {}

Connection::~Connection() {
  std::erase(context_.unflushed, this);
}

void Connection::send(const Ticket& ticket) {
  pipeline_.enqueue(ticket);
  wantFlush();
}

void Connection::wantFlush() {
  if (!std::exchange(flush_wanted_, true)) context_.unflushed.push_back(this);
}

void Connection::flush() {
  flush_wanted_ = false;
  if (!pipeline_.canSend()) return;
  if (!stream_) {
    silent_since_ = Clock::now();
    io::Stream::Listener& listener = *this;
    stream_.emplace(context_.network, node_.destination(), node_.failures(), listener);
    return;
  }
  if (!open_ || stream_->writing()) return;

  if (!pipeline_.awaitsReplies()) silent_since_ = Clock::now();
  const auto blocks_for = pipeline_.send(guard_, output_);
  if (blocks_for.count() > 0) blocked_until_ = Clock::now() + blocks_for;
  if (!output_.empty()) stream_->write(output_);
}

void Connection::onOpen() {
  open_ = true;
  silent_since_ = Clock::now();
  const bool in_cluster = node_.report() && node_.report()->in_cluster;
  pipeline_.greet(greeting(context_.options, replica_reads_ && in_cluster), output_);
  stream_->write(output_);
}

void Connection::onBytes(std::string_view bytes) {
  answered_ = true;
  silent_since_ = Clock::now();
  blocked_until_ = {};
  if (auto error = pipeline_.receive(bytes)) return fail(*std::move(error));
  if (pipeline_.canSend()) wantFlush();
}

void Connection::onWritten() {
  // A short request fits the kernel's buffer even if the node is frozen, so only a long one that
  // is still going out shows that the node is reading.
  if (stream_->writing()) {
    silent_since_ = Clock::now();
  } else if (pipeline_.canSend()) {
    wantFlush();
  }
}

void Connection::onBroken(Error error) {
  // Servers and firewalls close idle connections, which says nothing against the node.
  if (pipeline_.idle()) {
    close(error);
    node_.doubt();
    return;
  }
  if (open_ && !answered_ && !context_.options.tls) error.message += " (does it need rediss://?)";
  fail(std::move(error));
}

Clock::duration Connection::silence(Instant now) const {
  if (!stream_ || (open_ && !pipeline_.awaitsReplies())) return {};
  return now - std::max(silent_since_, blocked_until_);
}

void Connection::failIfStalled(Instant now) {
  const Options& options = context_.options;
  if (silence(now) < options.stall_timeout) return;
  const char* const what = answered_     ? "it has not answered for "
                           : open_       ? "it accepted the connection but did not answer in "
                           : options.tls ? "no TLS connection was made in "
                                         : "no connection was made in ";
  fail({ErrorCode::unavailable, what + formatDuration(options.stall_timeout)});
}

void Connection::forgiveSilence(Instant now) {
  silent_since_ = now;
}

void Connection::fail(Error error) {
  // The node comes first, so that whoever handles a lost ticket sees it as failed.
  stream_.reset();
  close(node_.recordFailure(std::move(error)));
}

void Connection::close(const Error& cause) {
  stream_.reset();
  open_ = false;
  answered_ = false;
  blocked_until_ = {};
  std::string().swap(output_);
  for (const Ticket& ticket : pipeline_.abandon()) caller_.onLost(node_, ticket, cause);
}

bool Connection::encode(const Ticket& ticket, std::string& out) {
  return caller_.encode(node_, ticket, out);
}

void Connection::onReply(const Ticket& ticket, resp::Frame reply, bool guard_passed) {
  caller_.onReply(node_, ticket, reply, guard_passed);
}

}  // namespace lanyard::node
