#include "mysql/writer.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/thread.hpp"

namespace lanyard::mysql {
namespace {

using std::chrono::milliseconds;

// They bound how long one batch keeps every other client from the clock. One call may be larger.
constexpr std::size_t batch_calls = 4096;
constexpr std::size_t batch_bytes = std::size_t{256} << 10U;
// A revoke that reaches the clock too late takes its whole batch with it. So one with less than
// this part of its time left is not sent, or a backlog would fail every batch.
constexpr int last_part_of_timeout = 10;

}  // namespace

Writer::Writer(const Options& options, const JournalUrl& url)
    : timeout_(options.timeout), session_(options, url) {}

Result<void> Writer::start() {
  const Instant deadline = Clock::now() + timeout_;
  unsigned failures = 0;
  while (const auto failure = session_.prepare([deadline] { return deadline; })) {
    const Instant next_try = Clock::now() + backoff(++failures);
    if (failure->code != ErrorCode::unavailable) return failure->toError(session_.server());
    if (failures == 1 || failure->number != 0) last_failure_ = *failure;
    std::this_thread::sleep_until(std::min(next_try, deadline));
    if (next_try >= deadline) return last_failure_.toError(session_.server());
  }
  const std::lock_guard lock(mutex_);
  thread_ = startThread("lanyard-journal", [this] { run(); });
  running_ = true;
  return {};
}

void Writer::submit(Call call) {
  std::unique_lock lock(mutex_);
  if (!accepting_) {
    lock.unlock();
    return fail(call, closedJournal());
  }
  call.deadline = Clock::now() + timeout_;
  arrivals_.push_back(std::make_shared<Call>(std::move(call)));
  if (arrivals_.size() == 1) changed_.notify_all();
}

void Writer::close(milliseconds grace) {
  {
    std::unique_lock lock(mutex_);
    accepting_ = false;
    changed_.notify_all();
    changed_.wait_for(lock, grace, [this] { return !running_; });
    stopping_ = true;
    changed_.notify_all();
  }
  session_.interrupt();
  std::call_once(joined_, [this] {
    if (thread_.joinable()) thread_.join();
  });
}

void Writer::run() {
  while (takeArrivals()) {
    expire();
    if (const auto calls = nextBatch(); !calls.empty()) {
      Batch batch(calls);
      serve(batch);
      pause(backoff(failures_));
    } else {
      pause(timeout_ / last_part_of_timeout);
    }
    if (calls_.empty()) failures_ = 0;
  }
  for (const auto& call : calls_) fail(*call, closedJournal());
  session_.drop();
  const std::lock_guard lock(mutex_);
  running_ = false;
  changed_.notify_all();
}

/// Waits until there is a call. False once the thread is to end.
bool Writer::takeArrivals() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !calls_.empty() || !arrivals_.empty() || !accepting_; });
  std::ranges::move(arrivals_, std::back_inserter(calls_));
  arrivals_.clear();
  return !stopping_ && !calls_.empty();
}

std::vector<std::shared_ptr<Call>> Writer::nextBatch() const {
  const Instant too_soon = Clock::now() + timeout_ / last_part_of_timeout;
  std::vector<std::shared_ptr<Call>> batch;
  std::size_t bytes = 0;
  for (const auto& call : calls_) {
    if (!call->done || (call->kind == Call::Kind::revoke && call->deadline < too_soon)) continue;
    bytes += call->bytes();
    if (!batch.empty() && (batch.size() == batch_calls || bytes > batch_bytes)) break;
    batch.push_back(call);
  }
  return batch;
}

void Writer::serve(Batch& batch) {
  const auto& calls = batch.calls();
  const Instant last_deadline = std::ranges::max(calls, {}, &Call::deadline)->deadline;
  // Each call fails at its own deadline, while the wait goes on for the others.
  const auto patience = [&] {
    expire();
    return calls_.empty() ? last_deadline : std::min(calls_.front()->deadline, last_deadline);
  };
  std::optional<Failure> failure;
  try {
    failure = batch.commit(session_, patience);
  } catch (const std::exception& thrown) {
    session_.drop();
    failure = outOfResources(thrown);
  }

  failures_ = failure && failure->transient ? failures_ + 1 : 0;
  if (failures_ > 0) {
    last_failure_ = *failure;
    return;
  }
  for (std::size_t index = 0; index < calls.size(); ++index) {
    Call& call = *calls[index];
    if (failure) fail(call, *failure);
    if (call.done) std::exchange(call.done, nullptr)(batch.answer(index));
  }
  expire();
}

/// Also takes the calls that have had their answer off the front.
void Writer::expire() {
  const Instant now = Clock::now();
  while (!calls_.empty() && (!calls_.front()->done || calls_.front()->deadline <= now)) {
    if (calls_.front()->done) fail(*calls_.front(), failures_ > 0 ? last_failure_ : silence());
    calls_.pop_front();
  }
}

/// Ends early at the next deadline. After a failure, new calls wait too, to spare the server.
void Writer::pause(milliseconds duration) {
  if (calls_.empty() || duration == milliseconds::zero()) return;
  const Instant until = std::min(Clock::now() + duration, calls_.front()->deadline);
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, until,
                      [this] { return stopping_ || (failures_ == 0 && !arrivals_.empty()); });
}

void Writer::fail(Call& call, const Failure& failure) const {
  if (!call.done) return;
  const Outcome outcome = call.maybe_applied ? Outcome::unknown : Outcome::not_applied;
  std::exchange(call.done, nullptr)(failure.toError(session_.server(), outcome));
}

}  // namespace lanyard::mysql
