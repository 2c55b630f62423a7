#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stack/server.hpp"
#include "stack/store_server.hpp"

namespace lanyard::stack {

struct MariaDbSettings {
  std::vector<std::string> arguments{};  ///< Follow the defaults, and so override them.
  std::optional<TlsSettings> tls{};      ///< Offered on the one port.
};

/// One MariaDB server with an empty database, and an account that may do anything in it.
class MariaDbServer final : public Server {
 public:
  static constexpr const char* database = "lanyard";
  static constexpr const char* user = "lanyard";
  static constexpr const char* password = "journal-password";

  using Rows = std::vector<std::vector<std::string>>;

  explicit MariaDbServer(MariaDbSettings settings = {});

  /// A value for the `journal` option. `mysqls://` if the settings have `tls`.
  [[nodiscard]] std::string url() const { return url(address()); }
  /// The same by way of another address, such as a relay's.
  [[nodiscard]] std::string url(const Address& through) const;

  /// Runs statements in that database as an administrator, on a connection of their own. Tabs,
  /// line ends, zero bytes and backslashes in a value come escaped, and NULL as `NULL`.
  Rows query(std::string_view sql) const;
  /// A counter of SHOW GLOBAL STATUS.
  [[nodiscard]] std::int64_t status(std::string_view name) const;
  /// The command that `query` runs. It reads statements from its standard input.
  [[nodiscard]] std::vector<std::string> clientCommand() const;

 private:
  [[nodiscard]] std::unique_ptr<Process> launch() const override;
  [[nodiscard]] bool ready() const override;

  MariaDbSettings settings_;
};

}  // namespace lanyard::stack
