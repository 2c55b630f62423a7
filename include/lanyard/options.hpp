#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanyard/address.hpp"
#include "lanyard/membership.hpp"
#include "lanyard/monitoring.hpp"
#include "lanyard/result.hpp"

namespace lanyard {

enum class Topology : std::uint8_t {
  detect,  ///< Ask the nodes what they are.
  fronts,  ///< Interchangeable fronts of one store, which answers for its own durability.
};

enum class Durability : std::uint8_t {
  disk,    ///< Refuse a store that has no append-only file or that evicts.
  memory,  ///< Accept it.
};

enum class Follow : std::uint8_t {
  automatic,  ///< The journal if it is in the store or there are no chunks, else the chunks.
  journal,
  chunks,
};

struct S3Credentials {
  std::string access_key_id;
  std::string secret_access_key;
  std::string session_token{};
  /// They are asked for again well before this.
  std::optional<std::chrono::system_clock::time_point> expires_at{};
};

/// How to reach the store. docs/options.md describes each field under its name in a URL or JSON.
struct Options {
  /// Reads `redis://[user:password@]host:port[,host:port][/database][?option=value&...]`, the
  /// same with `rediss`, `valkey` or `valkeys`, or `zk://host:port[,host:port]/path[?...]`.
  /// A value of `journal` or `chunks` is also a URL, for a client with no store.
  static Result<Options> fromUrl(std::string_view url);
  /// Reads one JSON object of options. Its `url` member, if any, is applied first.
  static Result<Options> fromJson(std::string_view json);

  std::vector<Address> nodes;
  std::string zookeeper;       ///< `host:port[,host:port]/path`
  std::string zookeeper_auth;  ///< `user:password`, for ZooKeeper's digest scheme.
  std::chrono::milliseconds zookeeper_session = std::chrono::seconds(10);

  std::string user;
  std::string password;
  unsigned database = 0;
  std::string key_namespace = "lanyard";  ///< `namespace` in a URL or JSON.

  bool tls = false;
  bool tls_verify = true;
  std::string tls_ca_file;
  std::string tls_cert_file;
  std::string tls_key_file;
  std::string tls_server_name;

  Topology topology = Topology::detect;
  Durability durability = Durability::disk;
  unsigned copies = 0;  ///< 0: as many as each shard has been seen to have.

  std::chrono::milliseconds timeout = std::chrono::seconds(5);
  std::chrono::milliseconds stall_timeout = std::chrono::seconds(1);
  unsigned failure_limit = 3;
  std::chrono::milliseconds failure_window = std::chrono::seconds(10);
  std::chrono::milliseconds probe_interval = std::chrono::seconds(1);
  std::size_t max_pending = 262'144;
  std::size_t max_pending_bytes = std::size_t{256} << 20U;

  bool feed = true;
  std::chrono::milliseconds max_staleness = std::chrono::seconds(60);

  std::string journal;  ///< `mysql://user:password@host:port/database`. Empty: in the store.
  std::string journal_ca_file;
  /// Whether the feed follows the journal's log once it has loaded the chunks, or polls them.
  Follow follow = Follow::automatic;

  std::string chunks;  ///< `s3://bucket/prefix` or `file:///folder`
  std::string s3_endpoint;
  std::string s3_region;
  std::chrono::milliseconds poll_interval = std::chrono::seconds(5);

  std::chrono::milliseconds publish_interval = std::chrono::seconds(2);
  std::string election;  ///< `host:port[,host:port]/path` in ZooKeeper.

  // The rest can be set only in code.

  LogSink log;
  /// Called on the client's callback thread.
  std::function<void(const NodeEvent&)> on_node_event;
  /// A source of nodes, in place of `zookeeper`.
  std::shared_ptr<Membership> membership;
  /// In place of the usual sources of credentials. Called on any thread, one call at a time.
  std::function<Result<S3Credentials>()> s3_credentials;
  /// Turns a host name into numeric addresses, in place of the system's resolver. Called on a
  /// thread of its own for each new connection, and may outlive the client if it blocks.
  std::function<std::vector<std::string>(const std::string& host)> resolver;
};

}  // namespace lanyard
