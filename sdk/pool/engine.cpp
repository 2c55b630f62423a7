#include "pool/engine.hpp"

#include <utility>

#include "base/log.hpp"

namespace lanyard::pool {
namespace {

using namespace std::chrono_literals;

constexpr auto busy_tick = 5ms;
constexpr auto idle_tick = 100ms;
// Longer than this between ticks, and it was this process that stood still, not the nodes.
constexpr auto longest_expected_gap = 400ms;

std::string describe(const NodeEvent& event) {
  if (!event.reason.empty()) return "node is unhealthy: " + event.reason;
  return "node " + event.address.toString() + " is " + std::string(toString(event.state)) +
         " (role: " + std::string(toString(event.role)) + ")";
}

}  // namespace

class Engine::Condition final : public io::Job {
 public:
  Condition(Engine& engine, std::function<bool(Instant)> test)
      : engine_(engine), test_(std::move(test)) {}

  void start() override { engine_.conditions_.push_back(this); }

  bool finishIfMet(Instant now) {
    if (!test_(now)) return false;
    engine_.loop_.finish(*this);
    return true;
  }

 private:
  Engine& engine_;
  std::function<bool(Instant)> test_;
};

Engine::Engine(Options options, io::TlsContext tls)
    : options_(std::move(options)),
      loop_(*this, options_.log),
      resolver_(loop_, options_.resolver),
      context_{options_, {loop_.reactor(), resolver_, std::move(tls)}},
      dispatcher_(options_, loop_, survey_),
      survey_(context_, dispatcher_, makeObserver()) {
  loop_.start();
}

Engine::~Engine() {
  loop_.stop();
}

void Engine::logLater(LogLevel level, std::string line) {
  if (!options_.log) return;
  loop_.defer([this, level, text = std::move(line)] { log(options_.log, level, text); });
}

topology::Survey::Observer Engine::makeObserver() {
  const auto on_node_event = [this](const NodeEvent& event) {
    logLater(event.state == NodeState::unhealthy ? LogLevel::warning : LogLevel::info,
             describe(event));
    if (options_.on_node_event) loop_.defer([this, event] { options_.on_node_event(event); });
  };
  return {on_node_event, std::bind_front(&Engine::logLater, this)};
}

void Engine::awaitCondition(std::function<bool(Instant)> condition) {
  Condition job(*this, std::move(condition));
  loop_.await(job);
}

Instant Engine::step() {
  const Instant now = Clock::now();
  if (now >= nextTick()) tick(now);
  dispatcher_.resume(survey_.update(now) ? Instant::max() : now);
  context_.flush();
  std::erase_if(conditions_, [now](Condition* condition) { return condition->finishIfMet(now); });
  return nextTick();
}

void Engine::tick(Instant now) {
  const bool loop_was_away = now - std::exchange(ticked_at_, now) > longest_expected_gap;
  dispatcher_.expire(now);
  survey_.tick(now, dispatcher_.callersWaiting() || !conditions_.empty(), loop_was_away);
}

Instant Engine::nextTick() const {
  const bool busy = !dispatcher_.idle() || !conditions_.empty() || survey_.busy();
  return ticked_at_ + (busy ? busy_tick : idle_tick);
}

}  // namespace lanyard::pool
