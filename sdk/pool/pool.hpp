#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <vector>

#include "io/tls.hpp"
#include "lanyard/callback.hpp"
#include "lanyard/options.hpp"
#include "pool/call.hpp"

namespace lanyard::pool {

class Engine;

/// Runs operations on the store, from any thread.
class Pool {
 public:
  /// `options.membership` or `options.zookeeper` only says that `setMembers` will be called.
  Pool(Options options, io::TlsContext tls);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  void setMembers(const Result<std::vector<Address>>& members);
  /// Waits, for at most the timeout, until calls can be served.
  Result<void> waitUntilReady();

  template <typename T>
  Result<T> run(Operation<T>&& operation) {
    Call call(dispatcher_, std::move(operation.request), Clock::now() + timeout_);
    await(call);
    return resultOf(call, operation.decode);
  }

  template <typename T>
  void submit(Operation<T>&& operation, Callback<T>&& done) {
    submit(std::make_unique<AsyncCall<T>>(*this, std::move(operation), std::move(done)));
  }

  /// Runs the task on the callback thread, or on this one once the pool is closed.
  void defer(std::function<void()> task);

  /// A sink for any thread, which passes lines to `options.log` on the callback thread.
  LogSink logSink();

  /// Gives pending calls that long to finish, then fails them.
  void close(std::chrono::milliseconds grace);
  [[nodiscard]] bool onCallbackThread() const;
  Stats stats();

 private:
  template <typename T>
  class AsyncCall final : public Call {
   public:
    AsyncCall(Pool& pool, Operation<T>&& operation, Callback<T>&& done)
        : Call(pool.dispatcher_, std::move(operation.request), Clock::now() + pool.timeout_),
          pool_(pool),
          decode_(operation.decode),
          done_(std::move(done)) {}

    void deliver() override {
      pool_.discharge(*this);
      done_(resultOf(*this, decode_));
    }

   private:
    Pool& pool_;
    Result<T> (*decode_)(resp::Frame);
    Callback<T> done_;
  };

  template <typename T>
  static Result<T> resultOf(Call& call, Result<T> (*decode)(resp::Frame)) {
    if (call.error) return std::move(*call.error);
    Result<T> result = decode(resp::Frame(call.reply));
    if (result.ok() || call.request.access != Access::write_once) return result;
    return Error(result.error().code, result.error().message, Outcome::unknown);
  }

  void await(Call& call);
  void submit(std::unique_ptr<Call> call);
  /// Counts the call as pending, and gives it an error if there is no room for it. Returns how
  /// many calls were pending before it.
  std::size_t admit(Call& call);
  void discharge(const Call& call);

  std::unique_ptr<Engine> engine_;
  Dispatcher& dispatcher_;
  std::chrono::milliseconds timeout_;
  std::atomic<bool> closed_ = false;
  std::atomic<std::size_t> pending_calls_ = 0;
  std::atomic<std::size_t> pending_bytes_ = 0;
};

}  // namespace lanyard::pool
