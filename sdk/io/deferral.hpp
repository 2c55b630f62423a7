#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "io/loop.hpp"

namespace lanyard::io {

/// For a task that must not be dropped: runs it on the loop's callback thread, or on this one if
/// the loop has stopped.
inline void deferOrRun(Loop& loop, std::function<void()> task) {
  struct Deferred final : Job {
    Deferred(Loop& its_loop, std::function<void()> its_task)
        : owner(its_loop), run(std::move(its_task)) {}
    void start() override { owner.finish(*this); }
    void deliver() override { run(); }

    Loop& owner;
    std::function<void()> run;
  };
  std::unique_ptr<Job> job = std::make_unique<Deferred>(loop, std::move(task));
  if (!loop.submit(job)) job->deliver();
}

}  // namespace lanyard::io
