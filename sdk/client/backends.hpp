#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "client/callback_thread.hpp"
#include "client/mysql_link.hpp"
#include "journal/store_journal.hpp"
#include "pool/pool.hpp"

namespace lanyard {

/// The store and the journal, whichever of them the options name, and the callback thread. A call
/// on one that is not there fails with ErrorCode::invalid_option.
class Backends {
 public:
  /// With `options.feed`, a journal in the store gets a second pool, whose loop the feed drives. So
  /// the feed never holds the callers' loop, and slow callbacks never hold the feed.
  Backends(Options options, const io::TlsContext& tls);
  Backends(const Backends&) = delete;
  Backends& operator=(const Backends&) = delete;
  ~Backends();

  /// These two wait until it can serve. After an outage it still may, later on.
  Result<void> openStore();
  Result<void> openJournal();
  void close(std::chrono::milliseconds grace);

  [[nodiscard]] bool hasJournal() const { return pool_ || !options_.journal.empty(); }
  Result<journal::Journal*> journal();
  Result<journal::Journal*> journalForFeed();
  /// As chunks::originOf gives it.
  std::uint64_t journalOrigin();

  template <typename T>
  Result<T> run(pool::Operation<T>&& operation) {
    return pool_ ? pool_->run(std::move(operation)) : noStore();
  }

  template <typename T>
  void submit(pool::Operation<T>&& operation, Callback<T>&& done) {
    if (!pool_) return refuse(noStore(), std::move(done));
    pool_->submit(std::move(operation), std::move(done));
  }

  /// Fails an async call that cannot be started.
  template <typename T>
  void refuse(const Error& error, Callback<T>&& done) {
    if (pool_) return pool_->submit<T>({error, nullptr}, std::move(done));
    defer([refusal = Result<T>(error), shared = std::make_shared<Callback<T>>(std::move(done))] {
      (*shared)(refusal);
    });
  }

  /// A sink for any thread, which passes lines to `options.log` on the callback thread.
  LogSink logSink();
  [[nodiscard]] bool onCallbackThread();
  Stats stats();

 private:
  static Error noStore();
  void defer(std::function<void()> task);

  const Options options_;
  // Exactly one of these two.
  std::optional<pool::Pool> pool_;
  std::optional<CallbackThread> callback_thread_;

  std::optional<pool::Pool> feed_pool_;
  std::optional<journal::StoreJournal> store_journal_;
  std::optional<journal::StoreJournal> feed_journal_;
  std::optional<MySqlLink> mysql_;

  std::shared_ptr<Membership> membership_;
  std::mutex watch_mutex_;
  std::unique_ptr<Membership::Watch> watch_;  // Guarded by watch_mutex_.
};

}  // namespace lanyard
