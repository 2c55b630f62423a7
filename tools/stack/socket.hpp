#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lanyard/address.hpp"
#include "stack/descriptor.hpp"

namespace lanyard::stack {

/// A blocking TCP socket. Failures are thrown as std::runtime_error.
class Socket {
 public:
  /// The timeout bounds the connect and each later wait. Zero means none.
  static Socket connect(const Address& address, std::chrono::milliseconds timeout);
  /// Nothing if the port is taken.
  static std::optional<Socket> listen(const Address& address);

  [[nodiscard]] Socket accept() const;
  void send(std::string_view bytes) const;
  /// The next bytes, or none once the peer has closed.
  [[nodiscard]] std::string receive() const;
  /// Ends the connection, or the listening, and wakes any thread that is blocked on it.
  void shutdown() const noexcept;

 private:
  explicit Socket(Descriptor descriptor);

  Descriptor descriptor_;
};

}  // namespace lanyard::stack
