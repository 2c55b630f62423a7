#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lanyard/address.hpp"
#include "resp/frame.hpp"
#include "stack/socket.hpp"
#include "stack/wait.hpp"

namespace lanyard::stack {

using Command = std::vector<std::string>;

/// Owns the bytes of one RESP value.
class Reply {
 public:
  explicit Reply(std::string bytes) noexcept : bytes_(std::move(bytes)) {}

  /// A view, good for as long as this reply is.
  [[nodiscard]] resp::Frame frame() const noexcept { return resp::Frame(bytes_); }
  [[nodiscard]] const std::string& bytes() const noexcept { return bytes_; }
  [[nodiscard]] std::string text() const { return std::string(frame().text()); }
  [[nodiscard]] std::int64_t integer() const noexcept { return frame().integer(); }

 private:
  std::string bytes_;
};

/// A blocking RESP connection. An error reply is a reply like any other. A timeout, a closed
/// connection and a malformed reply are thrown as std::runtime_error.
class Shell {
 public:
  explicit Shell(const Address& address, std::chrono::milliseconds timeout = patience);

  Reply call(const Command& command);
  /// As `call`, but throws an error reply too.
  Reply require(const Command& command);
  /// As `require` for each, but sends them all in one write.
  void requireAll(const std::vector<Command>& commands);

  void send(const Command& command);
  void sendBytes(std::string_view bytes);
  Reply receive();

 private:
  Socket socket_;
  std::string input_;
};

}  // namespace lanyard::stack
