#include "membership/session.hpp"

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "base/thread.hpp"
#include "membership/servers.hpp"
#include "options/table.hpp"

namespace lanyard::membership {
namespace {

using namespace std::chrono_literals;
using Clock = Mailbox::Clock;

constexpr auto never = Clock::time_point::max();
constexpr std::chrono::milliseconds first_retry = 50ms;
constexpr std::chrono::milliseconds slowest_retry = 2s;

/// The session's thread, which may outlive the Session.
class Keeper {
 public:
  Keeper(SessionSettings settings, Duty duty, std::shared_ptr<Mailbox> mailbox)
      : settings_(std::move(settings)), duty_(std::move(duty)), mailbox_(std::move(mailbox)) {}

  void run() {
    do {
      const std::string servers = resolveServers(settings_.ensemble.servers, settings_.resolver);
      if (servers.empty()) {
        report("no server's name resolves");
      } else {
        Handle handle(*mailbox_, servers, settings_.timeout, settings_.credentials);
        serve(handle);
      }
    } while (!mailbox_->await(nextRetry(), [](auto& state) { return state.stopping; }).stopping);
    mailbox_->post([](auto& state) { state.finished = true; });
  }

 private:
  /// Returns when the handle is of no more use.
  void serve(Handle& handle) {
    auto wake_at = Clock::now() + std::min(settings_.patience, settings_.timeout);
    // Expiry is only ever learnt from a server, and a server that lost its data refuses the
    // handle without a word. So a handle that stays disconnected is replaced.
    auto give_up_at = Clock::now() + settings_.timeout;
    for (;;) {
      mailbox_->await(wake_at, [](auto& state) {
        return state.changed || state.stopping || state.link == Link::ended;
      });
      const auto news = mailbox_->post([](auto& state) { state.changed = state.dropped = false; });
      if (news.stopping) return;
      if (news.link == Link::ended) return report("the session has ended");
      if (news.dropped) {
        give_up_at = Clock::now() + handle.grantedTimeout();
        report("no server answers");
      }
      if (news.link == Link::up) {
        wake_at = reconcile(handle) ? never : nextRetry();
        continue;
      }
      if (Clock::now() >= wake_at) report("no server answers");
      if (Clock::now() >= give_up_at) return;
      if (news.dropped || Clock::now() >= wake_at) wake_at = give_up_at;
    }
  }

  bool reconcile(Handle& handle) {
    int code = ZCLOSING;
    callOut([&] { code = duty_.reconcile(handle); });
    if (code == ZNOAUTH || code == ZAUTHFAILED) {
      report("access is denied; check zookeeper_auth", ErrorCode::authentication);
    } else if (code != ZOK) {
      report(zerror(code));
    } else {
      retry_ = first_retry;
      if (!std::exchange(trouble_, {}).empty()) {
        callOut([&] { log(settings_.log, LogLevel::info, name() + " serves again"); });
      }
    }
    return code == ZOK;
  }

  void report(const std::string& cause, ErrorCode code = ErrorCode::unavailable) {
    if (std::exchange(trouble_, cause) == cause) return;
    const Error error(code, name() + ": " + cause);
    callOut([&] {
      duty_.interrupted(error);
      log(settings_.log, LogLevel::warning, error.message);
    });
  }

  /// Runs the owner's code, unless the owner is going away.
  void callOut(const std::function<void()>& call) {
    if (mailbox_->post([](auto& state) { state.calling_out = !state.stopping; }).stopping) return;
    call();
    mailbox_->post([](auto& state) { state.calling_out = false; });
  }

  /// Jittered, so that a fleet does not come back all at once.
  Clock::time_point nextRetry() {
    const auto longest = std::exchange(retry_, std::min(2 * retry_, slowest_retry));
    return Clock::now() + longest * static_cast<int>(50 + randomNumber() % 51) / 100;
  }

  [[nodiscard]] std::string name() const {
    return "ZooKeeper " + printable(settings_.ensemble.toString());
  }

  SessionSettings settings_;
  Duty duty_;
  std::shared_ptr<Mailbox> mailbox_;
  std::chrono::milliseconds retry_ = first_retry;
  std::string trouble_;  // The cause last reported. Empty while all is well.
};

}  // namespace

Result<SessionSettings> SessionSettings::from(const Options& options) {
  for (const auto& option : options::table()) {
    if (!option.name.starts_with("zookeeper")) continue;
    if (const auto checked = option.check(options); !checked.ok()) return checked.error();
  }
  auto ensemble = options::Ensemble::parse(options.zookeeper);
  if (!ensemble) return options::invalid("give a zk:// URL or the option zookeeper");
  return SessionSettings{.ensemble = std::move(*ensemble),
                         .credentials = options.zookeeper_auth,
                         .timeout = options.zookeeper_session,
                         .patience = std::min<std::chrono::milliseconds>(1s, options.timeout / 2),
                         .log = options.log,
                         .resolver = options.resolver};
}

Session::Session(SessionSettings settings, Duty duty, std::chrono::milliseconds close_wait)
    : close_wait_(close_wait),
      thread_(startThread("lanyard-zk", [keeper = Keeper(std::move(settings), std::move(duty),
                                                         mailbox_)]() mutable { keeper.run(); })) {}

Session::~Session() {
  mailbox_->post([](auto& state) { state.stopping = true; });
  mailbox_->await(never, [](auto& state) { return !state.calling_out; });
  // Neither a lookup nor closing a handle on a silent link can be interrupted.
  const auto deadline = Clock::now() + close_wait_;
  if (mailbox_->await(deadline, [](auto& state) { return state.finished; }).finished) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void Session::wake() {
  mailbox_->post([](auto& state) { state.changed = true; });
}

}  // namespace lanyard::membership
