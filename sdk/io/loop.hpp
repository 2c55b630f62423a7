#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/clock.hpp"
#include "io/reactor.hpp"
#include "io/waiters.hpp"
#include "io/yielding.hpp"
#include "lanyard/monitoring.hpp"

namespace lanyard::io {

/// Work that starts on the loop and ends, then or later, with Loop::finish.
class Job {
 public:
  virtual ~Job() = default;
  virtual void start() = 0;
  /// For a submitted job: runs on the callback thread once it has finished.
  virtual void deliver() {}

 private:
  friend class Loop;
  Waiter* waiter_ = nullptr;
  std::size_t place_ = 0;  // In Loop::awaited_.
};

/// The one I/O loop, driven by whichever thread is waiting for it. A lone blocking caller drives
/// it itself and pays no hand-off; callers that find it driven sleep, and one of them inherits it.
/// The loop's own thread drives for async jobs, looks in now and then for upkeep, and is the only
/// one to run callbacks, which it never does while driving.
///
/// "On the loop" means on the thread that is driving. What runs there needs no lock.
class Loop {
 public:
  class Engine {
   public:
    virtual ~Engine() = default;
    /// Runs on the loop before and after each round of I/O. Says when it next needs to run.
    virtual Instant step() = 0;
  };

  Loop(Engine& engine, LogSink log);
  ~Loop();

  void start();
  /// Refuses further async jobs, and ends the thread once those it has are delivered. Waits for
  /// that unless called from it.
  void stop();

  /// Returns when the job has finished.
  void await(Job& job, Yielding* yielding = nullptr);
  /// Takes the job, unless the loop has stopped.
  bool submit(std::unique_ptr<Job>& job);
  /// From any thread: runs the task on the loop.
  void post(std::function<void()> task);
  /// From any thread: runs the task on the callback thread.
  void defer(std::function<void()> task);

  /// On the loop. The job must not be touched afterwards.
  void finish(Job& job);

  Reactor& reactor() { return reactor_; }
  [[nodiscard]] bool onCallbackThread() const;

 private:
  void run();
  bool takeWork(std::deque<std::unique_ptr<Job>>& ready);
  void deliverSome(std::deque<std::unique_ptr<Job>>& ready);
  void driveUntilFinished(const Job& job);
  void turn(bool may_sleep);
  void startArrivals();
  void publish();
  void release();
  void wakeDriver(std::unique_lock<std::mutex>& lock);

  Engine& engine_;
  LogSink log_;
  Reactor reactor_;
  Waiters waiters_;

  // Touched only on the loop.
  std::vector<Job*> arrivals_;
  std::vector<Job*> awaited_;  // Started, with a caller waiting.
  std::vector<Waiter*> to_wake_;
  std::vector<Job*> to_deliver_;
  const Job* drivers_job_ = nullptr;
  bool drivers_job_finished_ = false;
  Instant next_step_;

  std::mutex mutex_;  // Guards the members below.
  std::condition_variable thread_wanted_;
  std::vector<Job*> inbox_;
  Waiter* inbox_waiter_ = nullptr;  // Of some job in the inbox.
  std::uint32_t seats_taken_ = 0;
  std::vector<Job*> finished_;
  std::size_t submitted_ = 0;  // Async jobs that have not finished.
  Instant upkeep_at_;
  bool driven_ = false;
  bool driver_asleep_ = false;
  bool stopping_ = false;

  std::mutex join_mutex_;
  std::thread thread_;
};

}  // namespace lanyard::io
