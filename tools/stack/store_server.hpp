#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stack/server.hpp"
#include "stack/shell.hpp"

namespace lanyard::stack {

enum class Engine : std::uint8_t { redis, valkey };

std::string_view toString(Engine engine) noexcept;
std::ostream& operator<<(std::ostream& out, Engine engine);
/// `redis-server` or `valkey-server`.
std::string programOf(Engine engine);
/// The path of that program, if PATH has it.
std::optional<std::string> findServer(Engine engine);

/// Any bytes as one word of a configuration file.
std::string configWord(std::string_view bytes);
std::string urlOf(const std::vector<Address>& nodes, std::string_view scheme = "redis");

/// An account of our own on a server that has a password, so that `call` and replication work
/// whatever the other users may do.
inline constexpr const char* administrator = "stack";

struct TlsSettings {
  std::string ca_file{};
  std::string cert_file{};
  std::string key_file{};
  bool require_client_certificate = false;
};

struct StoreSettings {
  Engine engine = Engine::redis;
  std::vector<std::string> config{};  ///< Lines that follow the defaults, and so override them.
  std::string password{};             ///< Of `user`, or of the default user if that is empty.
  std::string user{};                 ///< An ACL user. The default user is then turned off.
  std::string permissions = "~* &* +@all";  ///< Of `user`.
  std::optional<TlsSettings> tls{};         ///< For a second port, beside the plain one.
};

/// One Redis or Valkey server with an append-only file.
class StoreServer final : public Server {
 public:
  explicit StoreServer(StoreSettings settings = {});
  explicit StoreServer(Engine engine) : StoreServer(StoreSettings{.engine = engine}) {}

  [[nodiscard]] const StoreSettings& settings() const noexcept { return settings_; }
  /// `redis://host:port`, without credentials.
  [[nodiscard]] std::string url() const;
  /// Both throw unless the settings have `tls`.
  [[nodiscard]] Address tlsAddress() const;
  [[nodiscard]] std::string tlsUrl() const;

  /// A new connection that may run any command.
  [[nodiscard]] Shell shell() const;
  /// One command, on a connection of its own.
  Reply call(const Command& command) const { return shell().call(command); }
  /// A field of INFO, or nothing if there is no such field.
  [[nodiscard]] std::string info(std::string_view field) const;
  /// After a full copy a replica rewrites its append-only file, and has none until that is done.
  [[nodiscard]] bool durable() const;
  /// Whether so many replicas promptly confirm a write.
  [[nodiscard]] bool acknowledgedBy(std::int64_t replicas) const;

  /// Makes it a replica, or with std::nullopt a primary: now if it is live, and at each restart.
  void follow(std::optional<Address> primary);

 private:
  [[nodiscard]] std::string configuration() const;
  [[nodiscard]] std::unique_ptr<Process> launch() const override;
  [[nodiscard]] bool ready() const override;

  StoreSettings settings_;
  std::optional<Port> tls_port_;
  std::optional<Address> primary_;
  std::string config_file_;
};

}  // namespace lanyard::stack
