#pragma once

// Boost 1.81's awaitable.hpp uses std::exchange without including this.
#include <utility>

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/execution/context.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/query.hpp>
#include <boost/asio/system_executor.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>
#include <unordered_set>

#include "lanyard/client.hpp"

namespace lanyard {
namespace detail {

// A lazy token starts its call after the caller's arguments are gone, so each is first turned into
// something that owns its bytes and converts back.

struct OwnedKey {
  std::string uid, service, key;
  operator Key() const { return {uid, service, key}; }
  operator RecordId() const { return {uid, service}; }
};

class OwnedToken {
 public:
  explicit OwnedToken(const Token& token)
      : uid_(token.uid),
        session_(token.session),
        groups_(token.groups.begin(), token.groups.end()),
        issued_at_(token.issued_at),
        checked_at_(token.checked_at) {}

  operator Token() {
    group_views_.assign(groups_.begin(), groups_.end());
    return {uid_, group_views_, session_, issued_at_, checked_at_};
  }

 private:
  std::string uid_, session_;
  std::vector<std::string> groups_;
  std::vector<std::string_view> group_views_;
  Stamp issued_at_, checked_at_;
};

inline std::string own(std::string_view bytes) {
  return std::string(bytes);
}
inline std::optional<std::string> own(std::optional<std::string_view> bytes) {
  return std::optional<std::string>(bytes);
}
inline OwnedKey own(Key key) {
  return {own(key.uid), own(key.service), own(key.key)};
}
inline OwnedKey own(RecordId record) {
  return {own(record.uid), own(record.service), {}};
}
inline OwnedToken own(const Token& token) {
  return OwnedToken(token);
}
template <typename Value>
Value own(const Value& value) {
  return value;
}

/// The calls that will complete on one execution context. If the context is destroyed first, their
/// handlers are destroyed with it, as Asio's own are, and the replies go nowhere.
class PendingCalls final : public boost::asio::execution_context::service {
 public:
  struct Entry {
    virtual ~Entry() = default;
    virtual void abandon() = 0;
  };

  static inline boost::asio::execution_context::id id;

  explicit PendingCalls(boost::asio::execution_context& owner) : service(owner) {}

  void add(std::shared_ptr<Entry> entry) {
    const std::lock_guard lock(mutex_);
    entries_.insert(std::move(entry));
  }

  void remove(const std::shared_ptr<Entry>& entry) {
    const std::lock_guard lock(mutex_);
    entries_.erase(entry);
  }

 private:
  void shutdown() override {
    std::unique_lock lock(mutex_);
    const auto entries = std::exchange(entries_, {});
    lock.unlock();
    for (const auto& entry : entries) entry->abandon();
  }

  std::mutex mutex_;
  std::unordered_set<std::shared_ptr<Entry>> entries_;  // Guarded by mutex_.
};

/// One call's handler, which goes to whichever comes first: the reply, a cancellation or the end
/// of its execution context.
template <typename T, typename Handler>
class AsioCall final : public PendingCalls::Entry,
                       public std::enable_shared_from_this<AsioCall<T, Handler>> {
 public:
  explicit AsioCall(Handler handler) : waiter_(std::in_place, std::move(handler)) {}

  /// Must come before the call is made.
  Callback<T> arm(Outcome if_cancelled) {
    namespace asio = boost::asio;
    auto self = this->shared_from_this();
    if constexpr (asio::can_query_v<Executor, asio::execution::context_t>) {
      asio::execution_context& context =
          asio::query(waiter_->work.get_executor(), asio::execution::context);
      pending_ = &asio::use_service<PendingCalls>(context);
      pending_->add(self);
    }
    if (auto slot = asio::get_associated_cancellation_slot(waiter_->handler); slot.is_connected()) {
      slot.assign([weak = std::weak_ptr(self), if_cancelled](asio::cancellation_type type) {
        if (const auto call = weak.lock()) call->cancel(type, if_cancelled);
      });
    }
    return [self](Result<T> result) { self->complete(std::move(result)); };
  }

 private:
  using Executor = boost::asio::associated_executor_t<Handler, boost::asio::system_executor>;

  struct Waiter {
    explicit Waiter(Handler&& given)
        : work(boost::asio::get_associated_executor(given, boost::asio::system_executor())),
          handler(std::move(given)) {}

    boost::asio::executor_work_guard<Executor> work;
    Handler handler;
  };

  void cancel(boost::asio::cancellation_type type, Outcome outcome) {
    using enum boost::asio::cancellation_type;
    // Total cancellation promises that nothing happened, which a write cannot.
    if ((type & (outcome == Outcome::unknown ? terminal | partial : all)) == none) return;
    complete(Error(ErrorCode::cancelled, "the call was cancelled", outcome));
  }

  void complete(Result<T> result) {
    // Held throughout, so that `abandon` keeps the context alive until we are done with it.
    const std::lock_guard lock(mutex_);
    if (!waiter_) return;
    boost::asio::post(waiter_->work.get_executor(),
                      [handler = std::move(waiter_->handler), value = std::move(result)]() mutable {
                        boost::asio::get_associated_cancellation_slot(handler).clear();
                        std::move(handler)(std::move(value));
                      });
    waiter_.reset();
    if (pending_ != nullptr) pending_->remove(this->shared_from_this());
  }

  void abandon() override {
    std::unique_lock lock(mutex_);
    const std::optional<Waiter> destroyed_unlocked = std::move(waiter_);
    waiter_.reset();
    lock.unlock();
  }

  std::mutex mutex_;
  std::optional<Waiter> waiter_;  // Guarded by mutex_.
  PendingCalls* pending_ = nullptr;
};

/// One of Client's async methods, as an Asio operation.
template <typename T, typename... Parameters>
struct AsioMethod {
  const Client* client;
  void (Client::*method)(Parameters..., Callback<T>) const;
  Outcome if_cancelled = Outcome::not_applied;

  template <typename Done>
  auto operator()(Done done, Parameters... arguments) const {
    auto initiate = [self = *this](auto handler, auto owned) {
      const auto call = std::make_shared<AsioCall<T, decltype(handler)>>(std::move(handler));
      const auto send = [&](auto&... each) {
        (self.client->*self.method)(each..., call->arm(self.if_cancelled));
      };
      std::apply(send, owned);
    };
    return boost::asio::async_initiate<Done, void(Result<T>)>(initiate, done,
                                                              std::tuple(own(arguments)...));
  }
};

/// Keeps an optional argument from being taken for the completion token.
template <typename Done>
concept Completion = !std::convertible_to<Done, Ttl> && !std::convertible_to<Done, Effect>;

}  // namespace detail

/// Client's network calls for Boost.Asio. Copy it freely; the Client must outlive every copy and
/// every operation that has not yet started.
///
///     const lanyard::AsioClient store(client);
///     auto theme = co_await store.get({"alice", "blog", "theme"});
///
/// Each method takes a completion token last, `use_awaitable` by default, copies its other
/// arguments and completes with `void(Result<T>)`. The handler runs on its associated executor (the
/// system executor if it has none), never inside the method, and counts as that executor's work.
///
/// A cancelled call completes at once with ErrorCode::cancelled, and its reply is discarded. A
/// write then has Outcome::unknown, and so ignores total cancellation.
class AsioClient {
  using Awaitable = boost::asio::use_awaitable_t<>;
  using Bytes = std::string_view;
  using Millis = std::chrono::milliseconds;
  template <typename T, typename... Parameters>
  using Method = detail::AsioMethod<T, Parameters...>;
  static constexpr Outcome write = Outcome::unknown;

 public:
  using Value = Client::Value;

  explicit AsioClient(const Client& client) noexcept : client_(&client) {}
  explicit AsioClient(const Client&&) = delete;

  /// For the calls that do no I/O, such as `isRevoked`.
  [[nodiscard]] const Client& client() const noexcept { return *client_; }

  template <detail::Completion Done = Awaitable>
  auto get(Key key, Done done = {}) const {
    const Method<Value, Key> call{client_, &Client::asyncGet};
    return call(std::move(done), key);
  }

  template <detail::Completion Done = Awaitable>
  auto set(Key key, Bytes value, Ttl ttl, Done done = {}) const {
    const Method<void, Key, Bytes, Ttl> call{client_, &Client::asyncSet, write};
    return call(std::move(done), key, value, ttl);
  }
  template <detail::Completion Done = Awaitable>
  auto set(Key key, Bytes value, Done done = {}) const {
    return set(key, value, Ttl(), std::move(done));
  }

  template <detail::Completion Done = Awaitable>
  auto replace(Key key, Bytes value, Ttl ttl, Done done = {}) const {
    const Method<bool, Key, Bytes, Ttl> call{client_, &Client::asyncReplace, write};
    return call(std::move(done), key, value, ttl);
  }
  template <detail::Completion Done = Awaitable>
  auto replace(Key key, Bytes value, Done done = {}) const {
    return replace(key, value, Ttl(), std::move(done));
  }

  template <detail::Completion Done = Awaitable>
  auto remove(Key key, Done done = {}) const {
    const Method<bool, Key> call{client_, &Client::asyncRemove, write};
    return call(std::move(done), key);
  }

  template <detail::Completion Done = Awaitable>
  auto compareAndSet(Key key, std::optional<Bytes> expected, Bytes value, Ttl ttl,
                     Done done = {}) const {
    const Method<bool, Key, std::optional<Bytes>, Bytes, Ttl> call{
        client_, &Client::asyncCompareAndSet, write};
    return call(std::move(done), key, expected, value, ttl);
  }
  template <detail::Completion Done = Awaitable>
  auto compareAndSet(Key key, std::optional<Bytes> expected, Bytes value, Done done = {}) const {
    return compareAndSet(key, expected, value, Ttl(), std::move(done));
  }

  template <detail::Completion Done = Awaitable>
  auto getRecord(RecordId record, Done done = {}) const {
    const Method<Record, RecordId> call{client_, &Client::asyncGetRecord};
    return call(std::move(done), record);
  }

  template <detail::Completion Done = Awaitable>
  auto update(RecordId record, const Changes& changes, Ttl ttl, Done done = {}) const {
    const Method<bool, RecordId, const Changes&, Ttl> call{client_, &Client::asyncUpdate, write};
    return call(std::move(done), record, changes, ttl);
  }
  template <detail::Completion Done = Awaitable>
  auto update(RecordId record, const Changes& changes, Done done = {}) const {
    return update(record, changes, Ttl(), std::move(done));
  }

  template <detail::Completion Done = Awaitable>
  auto removeRecord(RecordId record, Done done = {}) const {
    const Method<bool, RecordId> call{client_, &Client::asyncRemoveRecord, write};
    return call(std::move(done), record);
  }

  template <detail::Completion Done = Awaitable>
  auto touch(RecordId record, Millis ttl, Done done = {}) const {
    const Method<bool, RecordId, Millis> call{client_, &Client::asyncTouch, write};
    return call(std::move(done), record, ttl);
  }

  template <detail::Completion Done = Awaitable>
  auto getAndTouch(Key key, Millis ttl, Done done = {}) const {
    const Method<Value, Key, Millis> call{client_, &Client::asyncGetAndTouch, write};
    return call(std::move(done), key, ttl);
  }

  template <detail::Completion Done = Awaitable>
  auto timeToLive(RecordId record, Done done = {}) const {
    const Method<Ttl, RecordId> call{client_, &Client::asyncTimeToLive};
    return call(std::move(done), record);
  }

  template <detail::Completion Done = Awaitable>
  auto services(Bytes uid, Done done = {}) const {
    const Method<std::vector<std::string>, Bytes> call{client_, &Client::asyncServices};
    return call(std::move(done), uid);
  }

  template <detail::Completion Done = Awaitable>
  auto removeUser(Bytes uid, Done done = {}) const {
    const Method<std::size_t, Bytes> call{client_, &Client::asyncRemoveUser, write};
    return call(std::move(done), uid);
  }

  template <detail::Completion Done = Awaitable>
  auto now(Done done = {}) const {
    const Method<Stamp> call{client_, &Client::asyncNow};
    return call(std::move(done));
  }

  template <detail::Completion Done = Awaitable>
  auto revoke(const Principal& principal, Effect effect, Done done = {}) const {
    const Method<Stamp, const Principal&, Effect> call{client_, &Client::asyncRevoke, write};
    return call(std::move(done), principal, effect);
  }
  template <detail::Completion Done = Awaitable>
  auto revoke(const Principal& principal, Done done = {}) const {
    return revoke(principal, Effect::log_out, std::move(done));
  }

  template <detail::Completion Done = Awaitable>
  auto revoke(const std::vector<Principal>& principals, Effect effect, Done done = {}) const {
    const Method<Stamp, const std::vector<Principal>&, Effect> call{client_, &Client::asyncRevoke,
                                                                    write};
    return call(std::move(done), principals, effect);
  }
  template <detail::Completion Done = Awaitable>
  auto revoke(const std::vector<Principal>& principals, Done done = {}) const {
    return revoke(principals, Effect::log_out, std::move(done));
  }

  template <detail::Completion Done = Awaitable>
  auto verify(const Token& token, Done done = {}) const {
    const Method<Verification, const Token&> call{client_, &Client::asyncVerify};
    return call(std::move(done), token);
  }

 private:
  const Client* client_;
};

}  // namespace lanyard
