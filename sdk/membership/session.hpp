#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <thread>

#include "lanyard/options.hpp"
#include "membership/handle.hpp"
#include "options/ensemble.hpp"

namespace lanyard::membership {

/// What a session needs of the options.
struct SessionSettings {
  static Result<SessionSettings> from(const Options& options);

  options::Ensemble ensemble;
  std::string credentials;
  std::chrono::milliseconds timeout;
  /// How long a first connect may take before it is reported. The C client never reports one.
  std::chrono::milliseconds patience;
  LogSink log;
  decltype(Options::resolver) resolver;
};

/// What a session is kept for. Both functions run on the session's thread.
struct Duty {
  /// Brings the owner and ZooKeeper into line, and returns ZOK or the code that prevented it. Runs
  /// after each connect, watch event and `wake`, and is retried until it succeeds.
  std::function<int(Handle&)> reconcile;
  /// The link or the session was lost, or `reconcile` failed. Not repeated for the same cause.
  std::function<void(const Error&)> interrupted = [](const Error&) {};
};

/// Keeps a ZooKeeper session through outages, expiry and failed lookups, on a thread of its own.
class Session {
 public:
  /// The destructor waits up to `close_wait` for ZooKeeper to end the session, then leaves that to
  /// the thread. Once it returns, neither the duty nor the log is called again.
  Session(SessionSettings settings, Duty duty, std::chrono::milliseconds close_wait);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Has `reconcile` run again. From any thread.
  void wake();

 private:
  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::chrono::milliseconds close_wait_;
  std::thread thread_;
};

}  // namespace lanyard::membership
