#pragma once

#include <stdexcept>
#include <string>

#include "lanyard/mock.hpp"
#include "stack/shell.hpp"
#include "support/catch.hpp"
#include "support/servers.hpp"

namespace lanyard::test {

inline constexpr std::string_view null_bulk = "$-1\r\n";

/// One command, on a connection of its own.
inline stack::Reply ask(const mock::Server& server, std::size_t node,
                        const stack::Command& command) {
  return stack::Shell(server.address(node)).call(command);
}

inline bool refusesConnections(const Address& address) {
  try {
    const stack::Shell shell(address);
    return false;
  } catch (const std::runtime_error&) {
    return true;
  }
}

/// Every byte until the peer closes the connection.
inline std::string readToEnd(const stack::Socket& socket) {
  std::string bytes;
  for (std::string more; !(more = socket.receive()).empty();) bytes += more;
  return bytes;
}

/// Sends bytes on a new connection, and returns all that comes back before the node closes it.
inline std::string sendUntilClosed(const mock::Server& server, std::string_view bytes) {
  const auto socket = stack::Socket::connect(server.address(0), stack::patience);
  socket.send(bytes);
  return readToEnd(socket);
}

}  // namespace lanyard::test
