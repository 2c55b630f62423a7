#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <iosfwd>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "lanyard/lanyard.hpp"
#include "lanyard/mock.hpp"
#include "stack/cluster.hpp"
#include "support/servers.hpp"

namespace lanyard::test {

/// Throws the error, so that the failing test shows it.
Client connect(const Options& options);
Client connect(const std::string& url);

/// The error's code, or nothing if the call succeeded.
template <typename T>
std::optional<ErrorCode> codeOf(const Result<T>& result) {
  return result.ok() ? std::nullopt : std::optional(result.error().code);
}

/// A callback, and the future that it fulfils.
template <typename T>
class Promise {
 public:
  Callback<T> callback() {
    return [promise = std::move(promise_)](Result<T> result) mutable {
      promise.set_value(std::move(result));
    };
  }
  Result<T> get() { return future_.get(); }

 private:
  std::promise<Result<T>> promise_;
  std::future<Result<T>> future_ = promise_.get_future();
};

NodeStats statsOf(const Client& client, const Address& node);

/// Collects what a client tells through its options.
class Observed {
 public:
  Options observing(Options options);
  /// Whether the node has gone through these states, in this order.
  [[nodiscard]] bool saw(const Address& node, const std::vector<NodeState>& states) const;
  [[nodiscard]] std::string log() const;

 private:
  mutable std::mutex mutex_;
  std::vector<NodeEvent> events_;
  std::string log_;
};

/// Each kind of store that must behave the same.
enum class StoreKind : std::uint8_t { mock, redis, valkey, redis_cluster, valkey_cluster };
std::ostream& operator<<(std::ostream& out, StoreKind kind);
std::vector<StoreKind> storeKinds();
/// Those that a Relay can stand in front of. A Cluster tells its clients the way round one.
std::vector<StoreKind> relayableStoreKinds();

/// An empty store.
class Store {
 public:
  explicit Store(StoreKind kind);

  [[nodiscard]] const std::string& url() const { return url_; }
  /// The keys that match the pattern, on every shard.
  [[nodiscard]] std::vector<std::string> keys(const std::string& pattern) const;

 private:
  std::unique_ptr<mock::Server> mock_;
  std::unique_ptr<stack::StoreServer> server_;
  std::shared_ptr<stack::Cluster> cluster_;
  std::vector<Address> primaries_;
  std::string url_;
};

}  // namespace lanyard::test
