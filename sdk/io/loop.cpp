#include "io/loop.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/thread.hpp"

namespace lanyard::io {
namespace {

using namespace std::chrono_literals;

// Callbacks usually make the next calls. Sending those after this many lets the server work on
// them while the remaining callbacks run.
constexpr std::size_t callbacks_between_turns = 128;
constexpr auto longest_between_turns = 1ms;
constexpr auto recheck_driven_loop = 20ms;

thread_local const Loop* loop_of_this_thread = nullptr;

class Task final : public Job {
 public:
  Task(Loop& loop, std::function<void()> on_loop, std::function<void()> as_callback)
      : loop_(loop), on_loop_(std::move(on_loop)), as_callback_(std::move(as_callback)) {}

  void start() override {
    if (on_loop_) on_loop_();
    loop_.finish(*this);
  }
  void deliver() override {
    if (as_callback_) as_callback_();
  }

 private:
  Loop& loop_;
  std::function<void()> on_loop_;
  std::function<void()> as_callback_;
};

}  // namespace

Loop::Loop(Engine& engine, LogSink log) : engine_(engine), log_(std::move(log)) {}

Loop::~Loop() {
  stop();
}

void Loop::start() {
  thread_ = startThread("lanyard-loop", [this] { run(); });
}

void Loop::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  thread_wanted_.notify_one();
  if (onCallbackThread()) return;
  const std::lock_guard lock(join_mutex_);
  if (thread_.joinable()) thread_.join();
}

bool Loop::onCallbackThread() const {
  return loop_of_this_thread == this;
}

void Loop::await(Job& job, Yielding* yielding) {
  Waiter waiter;
  job.waiter_ = &waiter;
  std::unique_lock lock(mutex_);
  inbox_.push_back(&job);
  if (std::exchange(driven_, true)) {
    waiter.seat = seats_taken_++;
    inbox_waiter_ = &waiter;
    wakeDriver(lock);
    if (yielding != nullptr) yielding->yieldFor(waiter);
    if (waiters_.wait(waiter) == Waiter::Signal::done) return;
  } else {
    lock.unlock();
  }
  driveUntilFinished(job);
}

bool Loop::submit(std::unique_ptr<Job>& job) {
  std::unique_lock lock(mutex_);
  if (stopping_) return false;
  inbox_.push_back(job.release());
  ++submitted_;
  if (driven_) {
    wakeDriver(lock);
  } else if (inbox_.size() == 1 && !onCallbackThread()) {
    thread_wanted_.notify_one();
  }
  return true;
}

void Loop::post(std::function<void()> task) {
  std::unique_ptr<Job> job = std::make_unique<Task>(*this, std::move(task), nullptr);
  submit(job);
}

void Loop::defer(std::function<void()> task) {
  std::unique_ptr<Job> job = std::make_unique<Task>(*this, nullptr, std::move(task));
  submit(job);
}

void Loop::wakeDriver(std::unique_lock<std::mutex>& lock) {
  const bool asleep = std::exchange(driver_asleep_, false);
  lock.unlock();
  if (asleep) reactor_.interrupt();
}

void Loop::finish(Job& job) {
  if (job.waiter_ == nullptr) {
    to_deliver_.push_back(&job);
    return;
  }
  awaited_.back()->place_ = job.place_;
  awaited_[job.place_] = awaited_.back();
  awaited_.pop_back();
  if (&job == drivers_job_) {
    drivers_job_finished_ = true;
  } else {
    to_wake_.push_back(job.waiter_);
  }
}

void Loop::driveUntilFinished(const Job& job) {
  drivers_job_ = &job;
  while (!drivers_job_finished_) turn(true);
  drivers_job_ = nullptr;
  drivers_job_finished_ = false;
  release();
}

void Loop::turn(bool may_sleep) {
  startArrivals();
  next_step_ = engine_.step();

  may_sleep = may_sleep && !drivers_job_finished_ && to_wake_.empty() && to_deliver_.empty();
  if (may_sleep) {
    const std::lock_guard lock(mutex_);
    may_sleep = driver_asleep_ = inbox_.empty();
  }
  if (may_sleep) {
    reactor_.wait(next_step_);
    const std::lock_guard lock(mutex_);
    driver_asleep_ = false;
  } else {
    reactor_.poll();
  }

  next_step_ = engine_.step();
  publish();
}

void Loop::startArrivals() {
  {
    const std::lock_guard lock(mutex_);
    arrivals_.swap(inbox_);
    inbox_waiter_ = nullptr;
  }
  for (Job* job : arrivals_) {
    if (job->waiter_ != nullptr) {
      job->place_ = awaited_.size();
      awaited_.push_back(job);
    }
    job->start();
  }
  arrivals_.clear();
}

void Loop::publish() {
  if (!to_wake_.empty()) waiters_.signal(to_wake_, Waiter::Signal::done);
  to_wake_.clear();
  if (to_deliver_.empty()) return;

  const std::lock_guard lock(mutex_);
  finished_.insert(finished_.end(), to_deliver_.begin(), to_deliver_.end());
  submitted_ -= to_deliver_.size();
  to_deliver_.clear();
  thread_wanted_.notify_one();
}

void Loop::release() {
  std::unique_lock lock(mutex_);
  Waiter* const heir = awaited_.empty() ? inbox_waiter_ : awaited_.back()->waiter_;
  if (heir != nullptr) {
    lock.unlock();
    waiters_.signal({&heir, 1}, Waiter::Signal::drive);
    return;
  }
  driven_ = false;
  const bool sooner = next_step_ < upkeep_at_;
  upkeep_at_ = next_step_;
  if (submitted_ > 0 || sooner) thread_wanted_.notify_one();
}

void Loop::run() {
  loop_of_this_thread = this;
  std::deque<std::unique_ptr<Job>> ready;
  while (takeWork(ready)) deliverSome(ready);
}

/// Drives one turn if that is needed and nobody else is, and collects finished jobs. Sleeps only
/// when there is nothing to deliver. False once the loop has stopped and is empty.
bool Loop::takeWork(std::deque<std::unique_ptr<Job>>& ready) {
  std::unique_lock lock(mutex_);
  const bool idle = ready.empty() && finished_.empty();
  if (idle && stopping_ && submitted_ == 0) return false;

  const Instant now = Clock::now();
  if (!driven_ && (submitted_ > 0 || now >= upkeep_at_)) {
    driven_ = true;
    // Upkeep alone never sleeps in the reactor, so that a caller finds the loop free.
    const bool may_sleep = idle && submitted_ > 0;
    lock.unlock();
    turn(may_sleep);
    release();
    lock.lock();
  } else if (idle) {
    thread_wanted_.wait_until(lock, driven_ ? now + recheck_driven_loop : upkeep_at_);
  }
  for (Job* job : finished_) ready.emplace_back(job);
  finished_.clear();
  return true;
}

void Loop::deliverSome(std::deque<std::unique_ptr<Job>>& ready) {
  const Instant until = Clock::now() + longest_between_turns;
  for (auto left = std::min(ready.size(), callbacks_between_turns); left > 0; --left) {
    try {
      ready.front()->deliver();
    } catch (const std::exception& thrown) {
      log(log_, LogLevel::error, "a callback threw: " + printable(thrown.what()));
    } catch (...) {
      log(log_, LogLevel::error, "a callback threw");
    }
    ready.pop_front();
    if (Clock::now() >= until) return;
  }
}

}  // namespace lanyard::io
