#pragma once

#include <functional>
#include <vector>

#include "io/loop.hpp"
#include "io/resolver.hpp"
#include "pool/dispatcher.hpp"
#include "topology/survey.hpp"

namespace lanyard::pool {

/// The parts of a pool that live on its loop, and the order in which they take their steps.
class Engine final : io::Loop::Engine {
 public:
  Engine(Options options, io::TlsContext tls);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() override;

  /// From any thread: blocks until the condition, tested on the loop at each step, holds.
  void awaitCondition(std::function<bool(Instant now)> condition);

  /// From any thread. The one on the loop may be the application's, holding any lock, so the
  /// application hears of everything on the callback thread.
  void logLater(LogLevel level, std::string line);

  [[nodiscard]] const Options& options() const { return options_; }
  io::Loop& loop() { return loop_; }
  /// On the loop.
  node::Context& context() { return context_; }
  Dispatcher& dispatcher() { return dispatcher_; }
  topology::Survey& survey() { return survey_; }

 private:
  class Condition;

  Instant step() override;
  void tick(Instant now);
  [[nodiscard]] Instant nextTick() const;
  topology::Survey::Observer makeObserver();

  const Options options_;
  io::Loop loop_;
  io::Resolver resolver_;
  node::Context context_;
  Dispatcher dispatcher_;
  topology::Survey survey_;
  std::vector<Condition*> conditions_;
  Instant ticked_at_ = Clock::now();
};

}  // namespace lanyard::pool
