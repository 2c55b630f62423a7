#include "faults/campaign/recorder.hpp"

#include <stdexcept>
#include <utility>

#include "faults/campaign/users.hpp"

namespace lanyard::campaign {
namespace {

constexpr std::string_view service = "campaign";

Key keyOf(const Call& call) {
  return {call.uid, service, "key"};
}

std::optional<std::string_view> expectedOf(const Call& call) {
  if (call.expected.empty()) return std::nullopt;
  return call.expected;
}

void note(Call& /*call*/, const Result<void>& /*result*/) {}

void note(Call& call, const Result<bool>& result) {
  if (!*result) call.answer = Answer::no;
}

void note(Call& call, const Result<Stamp>& result) {
  call.stamp = result->micros();
}

void note(Call& call, const Result<Client::Value>& result) {
  if (!result->has_value()) call.answer = Answer::no;
  call.value = result->value_or("");
}

Answer answerOf(const Error& error) {
  if (error.code == ErrorCode::stale) return Answer::stale;
  return error.outcome == Outcome::unknown ? Answer::unknown : Answer::not_applied;
}

}  // namespace

void Recorder::begin(Call& call) {
  call.client = number_;
  if (call.action == Action::set || call.action == Action::replace ||
      call.action == Action::compare_and_set) {
    call.value = valuePrefix(call.action, call.uid) + std::to_string(number_) + '.' +
                 std::to_string(++writes_) + '/' + call.value;
  }
  ++in_flight_;
  call.start = currentTime();
}

template <typename T>
Call Recorder::finish(Call call, const Result<T>& result) {
  call.end = currentTime();
  if (result.ok()) {
    note(call, result);
  } else {
    call.answer = answerOf(result.error());
    call.error = result.error().message;
  }
  const std::lock_guard lock(mutex_);
  out_ << call << '\n';
  --in_flight_;
  return call;
}

Call Recorder::perform(Call call) {
  begin(call);
  const Key key = keyOf(call);
  switch (call.action) {
    case Action::get:
      return finish(call, client_.get(key));
    case Action::set:
      return finish(call, client_.set(key, call.value));
    case Action::replace:
      return finish(call, client_.replace(key, call.value));
    case Action::remove:
      return finish(call, client_.remove(key));
    case Action::remove_record:
      return finish(call, client_.removeRecord({call.uid, service}));
    case Action::compare_and_set:
      return finish(call, client_.compareAndSet(key, expectedOf(call), call.value));
    case Action::now:
      return finish(call, client_.now());
    case Action::revoke:
      return finish(call, client_.revoke(Principal::user(call.uid)));
    case Action::is_revoked:
      return finish(call, client_.isRevoked(call.uid, Stamp(call.stamp)));
  }
  throw std::logic_error("no such action");
}

void Recorder::launch(Call call) {
  if (call.action != Action::is_revoked) begin(call);
  const Key key = keyOf(call);
  const auto done = [this, call](const auto& result) { finish(call, result); };
  switch (call.action) {
    case Action::get:
      return client_.asyncGet(key, done);
    case Action::set:
      return client_.asyncSet(key, call.value, done);
    case Action::replace:
      return client_.asyncReplace(key, call.value, done);
    case Action::remove:
      return client_.asyncRemove(key, done);
    case Action::remove_record:
      return client_.asyncRemoveRecord({call.uid, service}, done);
    case Action::compare_and_set:
      return client_.asyncCompareAndSet(key, expectedOf(call), call.value, done);
    case Action::now:
      return client_.asyncNow(done);
    case Action::revoke:
      return client_.asyncRevoke(Principal::user(call.uid), done);
    case Action::is_revoked:
      perform(std::move(call));
  }
}

void Recorder::record(const Usage& usage) {
  const std::lock_guard lock(mutex_);
  out_ << usage << std::endl;
}

}  // namespace lanyard::campaign
