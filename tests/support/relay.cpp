#include "support/relay.hpp"

#include <stdexcept>
#include <system_error>
#include <utility>

#include "resp/scanner.hpp"

namespace lanyard::test {
namespace {

using stack::Socket;

Socket listenOn(const Address& address) {
  auto listener = Socket::listen(address);
  if (!listener) throw std::runtime_error(address.toString() + " is taken");
  return std::move(*listener);
}

/// To a relay a socket's failure is only the end of that socket.
template <typename Work>
void untilSocketFails(Work work) {
  try {
    work();
  } catch (const std::system_error&) {
    return;
  }
}

/// Spends the marker if the bytes contain it.
bool strikes(std::optional<std::string>& marker, std::string_view bytes) {
  if (!marker || bytes.find(*marker) == std::string_view::npos) return false;
  marker.reset();
  return true;
}

/// Nothing if the bytes stop in the middle of a request.
std::optional<std::size_t> countRequests(std::string_view bytes) {
  resp::Scanner scanner(bytes.size());
  std::size_t count = 0;
  for (; !bytes.empty(); ++count) {
    const auto progress = scanner.scan(bytes);
    if (progress.status != resp::Scanner::Status::complete) return std::nullopt;
    bytes.remove_prefix(progress.size);
  }
  return count;
}

}  // namespace

struct Relay::Link {
  Link(Socket accepted, Socket connected)
      : client(std::move(accepted)), server(std::move(connected)) {}

  void close() {
    closed = true;
    client.shutdown();
    server.shutdown();
  }

  const Socket client;
  const Socket server;
  bool drop_reply = false;
  bool closed = false;
  bool finished = false;
  std::jthread thread;  // Last, so that it is joined before the sockets close.
};

Relay::Relay(Address server)
    : server_(std::move(server)),
      listener_(listenOn(address())),
      acceptor_([this] { untilSocketFails([this] { acceptAll(); }); }) {}

Relay::~Relay() {
  listener_.shutdown();
  acceptor_.join();
  cut();
  links_.clear();
}

void Relay::acceptAll() {
  for (;;) {
    Socket client = listener_.accept();
    const std::lock_guard lock(mutex_);
    ++accepted_;
    links_.remove_if([](const Link& link) { return link.finished; });
    untilSocketFails([&] {
      Link& link = links_.emplace_back(std::move(client), Socket::connect(server_, {}));
      link.thread = std::jthread([this, &link] { serve(link); });
    });
  }
}

void Relay::serve(Link& link) {
  const auto carry = [&](void (Relay::*direction)(Link&)) {
    untilSocketFails([&] { (this->*direction)(link); });
    const auto lock = waitForThaw(link);
    link.close();
  };
  std::thread replies(carry, &Relay::carryReplies);
  carry(&Relay::carryRequests);
  replies.join();
  const std::lock_guard lock(mutex_);
  link.finished = true;
}

std::unique_lock<std::mutex> Relay::waitForThaw(const Link& link) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !frozen_ || link.closed; });
  return lock;
}

void Relay::carryRequests(Link& link) {
  for (auto bytes = link.client.receive(); !bytes.empty(); bytes = link.client.receive()) {
    auto lock = waitForThaw(link);
    if (strikes(freeze_marker_, bytes)) {
      frozen_ = true;
      lock.unlock();
      lock = waitForThaw(link);
    }
    if (transcript_) transcript_->requests += bytes;
    const bool held = strikes(hold_marker_, bytes);
    if (!held && strikes(drop_marker_, bytes)) link.drop_reply = true;
    lock.unlock();
    if (held) return hold(link, bytes);
    link.server.send(bytes);
  }
}

void Relay::carryReplies(Link& link) {
  for (auto bytes = link.server.receive(); !bytes.empty(); bytes = link.server.receive()) {
    auto lock = waitForThaw(link);
    if (link.drop_reply) {
      ++dropped_;
      return;
    }
    if (transcript_) transcript_->replies += bytes;
    lock.unlock();
    link.client.send(bytes);
  }
}

void Relay::hold(const Link& link, std::string requests) {
  while (!countRequests(requests)) {
    const std::string more = link.client.receive();
    if (more.empty()) return;
    requests += more;
  }
  const std::lock_guard lock(mutex_);
  held_ = std::move(requests);
}

void Relay::freeze() {
  const std::lock_guard lock(mutex_);
  frozen_ = true;
}

void Relay::freezeAt(std::string marker) {
  const std::lock_guard lock(mutex_);
  freeze_marker_ = std::move(marker);
}

void Relay::thaw() {
  const std::lock_guard lock(mutex_);
  freeze_marker_.reset();
  frozen_ = false;
  changed_.notify_all();
}

void Relay::cut() {
  const std::lock_guard lock(mutex_);
  for (auto& link : links_) link.close();
  changed_.notify_all();
}

void Relay::dropNextReply(std::string marker) {
  const std::lock_guard lock(mutex_);
  drop_marker_ = std::move(marker);
}

void Relay::holdNextRequest(std::string marker) {
  const std::lock_guard lock(mutex_);
  hold_marker_ = std::move(marker);
}

std::vector<stack::Reply> Relay::deliverHeld() {
  std::unique_lock lock(mutex_);
  const std::string requests = std::exchange(held_, {});
  lock.unlock();
  if (requests.empty()) throw std::runtime_error("the relay holds no request");

  stack::Shell shell(server_);
  shell.sendBytes(requests);
  std::vector<stack::Reply> replies;
  const auto count = countRequests(requests);
  while (replies.size() < count) replies.push_back(shell.receive());
  return replies;
}

void Relay::record() {
  const std::lock_guard lock(mutex_);
  transcript_ = Transcript();
}

Relay::Transcript Relay::transcript() const {
  const std::lock_guard lock(mutex_);
  return transcript_.value_or(Transcript());
}

void Relay::stopRecording() {
  const std::lock_guard lock(mutex_);
  transcript_.reset();
}

bool Relay::frozen() const {
  const std::lock_guard lock(mutex_);
  return frozen_;
}

bool Relay::holding() const {
  const std::lock_guard lock(mutex_);
  return !held_.empty();
}

std::size_t Relay::droppedReplies() const {
  const std::lock_guard lock(mutex_);
  return dropped_;
}

std::size_t Relay::acceptedConnections() const {
  const std::lock_guard lock(mutex_);
  return accepted_;
}

}  // namespace lanyard::test
