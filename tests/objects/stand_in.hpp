#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "objects/stores.hpp"
#include "options/spelling.hpp"
#include "stack/port.hpp"
#include "stack/socket.hpp"
#include "support/catch.hpp"

namespace lanyard::test {

/// A loopback HTTP server that says what the test wants, to one connection at a time.
class StandIn {
 public:
  using Script = std::function<void(const stack::Socket&)>;

  /// The script runs once a request has arrived, and then the connection is closed.
  explicit StandIn(Script script) : script_(std::move(script)), thread_([this] { serve(); }) {}
  explicit StandIn(int status, const std::string& body, const std::string& headers = "")
      : StandIn([=](const stack::Socket& socket) { socket.send(reply(status, body, headers)); }) {}
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() {
    listener_.shutdown();
    thread_.join();
  }

  static std::string head(int status, std::size_t size, const std::string& headers = "") {
    return "HTTP/1.1 " + std::to_string(status) + " Status\r\nConnection: close\r\n" + headers +
           "Content-Length: " + std::to_string(size) + "\r\n\r\n";
  }
  static std::string reply(int status, const std::string& body, const std::string& headers = "") {
    return head(status, body.size(), headers) + body;
  }

  [[nodiscard]] std::string url() const { return "http://" + port_.address().toString(); }
  /// Each with its body, unless that waits for a 100 Continue.
  [[nodiscard]] std::vector<std::string> requests() const {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

 private:
  static bool isWhole(const std::string& request) {
    const auto end = request.find("\r\n\r\n");
    if (end == std::string::npos) return false;
    const std::string head = options::lowerCase(request.substr(0, end));
    const std::string name = "content-length:";
    const auto length = head.find(name);
    return length == std::string::npos || contains(head, "100-continue") ||
           request.size() >= end + 4 + std::stoul(head.substr(length + name.size()));
  }

  void answer(const stack::Socket& socket) {
    std::string request;
    while (!isWhole(request)) {
      const std::string more = socket.receive();
      if (more.empty()) return;
      request += more;
    }
    {
      const std::lock_guard lock(mutex_);
      requests_.push_back(request);
    }
    script_(socket);
  }

  void serve() {
    for (bool accepted = true; accepted;) {
      accepted = false;
      try {
        const stack::Socket socket = listener_.accept();
        accepted = true;
        answer(socket);
      } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a socket was closed
      }
    }
  }

  const stack::Port port_;
  const stack::Socket listener_ = stack::Socket::listen(port_.address()).value();
  const Script script_;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::thread thread_;
};

/// A store that sees only the given variables, and that is sure to stay on this machine.
inline std::unique_ptr<objects::ObjectStore> openS3(const Options& options,
                                                    const objects::Environment& environment = {}) {
  REQUIRE(contains(options.s3_endpoint, "://127.0.0.1:"));
  return *objects::openS3Store(*parseChunksUrl(options.chunks), options, environment);
}

template <typename Value>
void checkFailure(const Result<Value>& result, ErrorCode code, const std::string& cause) {
  REQUIRE_FALSE(result.ok());
  CAPTURE(result.error().message, cause);
  CHECK(result.error().code == code);
  CHECK(contains(result.error().message, cause));
  CHECK_FALSE(contains(result.error().message, "hunter2"));
}

}  // namespace lanyard::test
