#include "io/reactor.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

namespace lanyard::io {

namespace asio = boost::asio;

struct Reactor::State {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> work{context.get_executor()};
  asio::steady_timer alarm{context};
  Instant alarm_at = Instant::max();
};

Reactor::Reactor() : state_(std::make_unique<State>()) {}
Reactor::~Reactor() = default;

void Reactor::poll() {
  state_->context.poll();
}

void Reactor::wait(Instant until) {
  // One alarm serves many waits: a timeout on each would cost a timer update in the kernel.
  if (until < state_->alarm_at) {
    state_->alarm_at = until;
    state_->alarm.expires_at(until);
    state_->alarm.async_wait([state = state_.get(), until](boost::system::error_code) {
      if (state->alarm_at == until) state->alarm_at = Instant::max();
    });
  }
  state_->context.run_one();
  state_->context.poll();
}

void Reactor::interrupt() {
  asio::post(state_->context, [] {});
}

asio::io_context& Reactor::context() {
  return state_->context;
}

}  // namespace lanyard::io
