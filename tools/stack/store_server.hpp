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
/// The path of `redis-server` or `valkey-server`, if PATH has it.
std::optional<std::string> findServer(Engine engine);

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
