#include "nodes/conversation.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "resp/frame.hpp"

namespace lanyard::mock {
namespace {

constexpr std::size_t longest_request = std::size_t{512} << 20U;
constexpr std::size_t longest_inline_request = std::size_t{64} << 10U;
/// In each direction. A client that sends and never reads is made to wait at this point.
constexpr std::size_t most_buffered = std::size_t{64} << 20U;
/// Stands for "never", and keeps sums of times from overflowing.
constexpr std::chrono::milliseconds longest_wait = std::chrono::years(1);

}  // namespace

Conversation::Conversation(Backend& backend, std::size_t node, std::uint64_t id)
    : backend_(backend), node_(node), id_(id), scanner_(longest_request) {}

void Conversation::receive(std::string_view bytes) {
  if (state_ == State::serving) input_ += bytes;
}

void Conversation::advance(Time now) {
  if (blocked_) retryBlocked(now);
  std::string_view rest = input_;
  while (ready() && !rest.empty() && readRequest(rest)) {
    if (!words_.empty()) serve(now);
  }
  input_.erase(0, state_ == State::serving ? input_.size() - rest.size() : input_.size());
}

std::string Conversation::takeOutput(Time now) {
  std::string bytes;
  for (; !output_.empty() && output_.front().due <= now; output_.pop_front()) {
    bytes += output_.front().bytes;
  }
  output_bytes_ -= bytes.size();
  return bytes;
}

std::optional<Conversation::Time> Conversation::wakeTime(Time now) const {
  std::optional<Time> time;
  if (!output_.empty() && output_.front().due > now) time = output_.front().due;
  if (blocked_) time = std::min(time.value_or(blocked_until_), blocked_until_);
  return time;
}

bool Conversation::wantsInput() const {
  return ready() || input_.size() < most_buffered;
}

bool Conversation::ready() const {
  return state_ == State::serving && !blocked_ && output_bytes_ < most_buffered;
}

/// Moves one whole request from `input` to `words_`, if there is one.
bool Conversation::readRequest(std::string_view& input) {
  words_.clear();
  if (!input.starts_with('*')) return readInlineRequest(input);
  const auto [status, size] = scanner_.scan(input);
  if (status == resp::Scanner::Status::incomplete) return false;
  if (status != resp::Scanner::Status::complete) return refuseInput();
  for (const resp::Frame word : resp::Frame(input.substr(0, size)).elements()) {
    if (!word.is(resp::Type::bulk)) return refuseInput();
    words_.push_back(word.text());
  }
  input.remove_prefix(size);
  return true;
}

/// A line of words, as typed into a terminal.
bool Conversation::readInlineRequest(std::string_view& input) {
  const std::size_t end = input.substr(0, longest_inline_request).find('\n');
  if (end == std::string_view::npos) return input.size() >= longest_inline_request && refuseInput();
  words_ = split(trim(input.substr(0, end)), ' ');
  std::erase(words_, "");
  input.remove_prefix(end + 1);
  return true;
}

bool Conversation::refuseInput() {
  send("-ERR Protocol error: the request is malformed or too large\r\n");
  state_ = State::closing;
  return false;
}

void Conversation::serve(Time now) {
  reply_.clear();
  fault_ = backend_.admit(node_, id_, words_);
  if (fault_ && fault_->action == Action::error_reply) {
    appendError(reply_, std::string_view(fault_->text).substr(fault_->text[0] == '-' ? 1 : 0));
  } else if (fault_ && fault_->action == Action::raw_reply) {
    reply_ = fault_->text;
  } else if (fault_ && fault_->action == Action::hold) {
    backend_.held.push_back({node_, session_, {words_.begin(), words_.end()}});
  } else {
    blocked_ = backend_.apply(node_, session_, words_, reply_);
  }
  if (!blocked_) return finishRequest(now);
  const auto timeout = blocked_->timeout;
  blocked_until_ = now + (timeout.count() == 0 ? longest_wait : std::min(timeout, longest_wait));
}

void Conversation::retryBlocked(Time now) {
  words_.assign(blocked_->retry.begin(), blocked_->retry.end());
  if (backend_.apply(node_, session_, words_, reply_)) {
    if (now < blocked_until_) return;
    reply_ = blocked_->timeout_reply;
  }
  blocked_.reset();
  finishRequest(now);
}

void Conversation::finishRequest(Time now) {
  if (session_.quit) state_ = State::closing;
  if (!fault_) return send(reply_);
  switch (fault_->action) {
    case Action::error_reply:
    case Action::raw_reply:
      return send(reply_);
    case Action::delay_reply:
      return send(reply_, now + std::min(fault_->delay, longest_wait));
    case Action::swallow_reply:
      state_ = State::silent;
      return;
    case Action::cut_reply:
      send(std::string_view(reply_).substr(0, reply_.size() / 2));
      [[fallthrough]];
    case Action::drop_reply:
    case Action::hold:
      state_ = State::closing;
  }
}

void Conversation::send(std::string_view bytes, Time due) {
  if (output_.empty() || due > output_.back().due) output_.push_back({due, {}});
  output_.back().bytes += bytes;
  output_bytes_ += bytes.size();
}

}  // namespace lanyard::mock
