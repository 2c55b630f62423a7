#pragma once

#include <string>
#include <string_view>

#include "stack/server.hpp"

namespace lanyard::stack {

/// A standalone ZooKeeper from Debian's libzookeeper-java. It grants sessions of 400 ms to 60 s.
class ZooKeeperServer final : public Server {
 public:
  ZooKeeperServer();

  /// `zk://host:port` and the path.
  [[nodiscard]] std::string url(std::string_view path = "/lanyard") const;
  /// The answer to a four-letter command, such as `srvr`, `cons` or `dump`.
  [[nodiscard]] std::string ask(std::string_view command) const;

 private:
  [[nodiscard]] std::unique_ptr<Process> launch() const override;
  [[nodiscard]] bool ready() const override;
};

}  // namespace lanyard::stack
