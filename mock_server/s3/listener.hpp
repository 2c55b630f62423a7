#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "s3/message.hpp"

namespace lanyard::mock::s3 {

/// Sends the reply, or with none closes the connection. Any thread may call it, once, and it must
/// not outlive the Listener.
using Respond = std::function<void(std::optional<Reply>)>;

/// HTTP/1.1 on 127.0.0.1, on a thread of its own.
class Listener {
 public:
  using Handler = std::function<void(Request, Respond)>;

  /// Throws std::system_error if the port is taken.
  Listener(std::uint16_t port, Handler handler);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  /// The handler is not called once this has returned.
  void stop();

  [[nodiscard]] std::uint16_t port() const;
  [[nodiscard]] std::size_t accepted() const;

 private:
  struct Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace lanyard::mock::s3
