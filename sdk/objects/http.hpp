#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "objects/signature.hpp"
#include "objects/stores.hpp"
#include "options/http_url.hpp"

namespace lanyard::objects {

struct HttpRequest {
  /// Enough for an error page or a set of credentials.
  static constexpr std::size_t small_reply = 65'536;

  std::string method;
  HttpUrl url;
  Headers headers{};
  std::string_view body{};
  std::size_t max_bytes = small_reply;  ///< Of a successful reply's body.
  bool may_use_proxy = true;            ///< Loopback never does.
};

struct HttpReply {
  long status = 0;
  Headers headers{};
  std::string body{};
  bool oversized = false;  ///< The body was over the limit, and is left out.

  /// Empty if there is none.
  [[nodiscard]] std::string header(const std::string& name) const;
  /// Whether the server asks for the request to be sent again later.
  [[nodiscard]] bool busy() const;
};

/// Blocking requests on connections that are kept for the next. Thread-safe. Verifies TLS, follows
/// no redirect and leaves signals alone.
class HttpClient {
 public:
  /// Trusts `ca_file`, if not empty, in place of the system's certificates.
  HttpClient(const Gate& gate, std::string ca_file, std::chrono::milliseconds longest_silence);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  /// Runs past the deadline only while the body keeps moving. Fails with `unavailable` or
  /// `timeout` if another try may work, and otherwise with `tls` or `closed`.
  Result<HttpReply> send(const HttpRequest& request, Instant deadline);

  /// Makes the requests in progress look at the gate.
  void wake();

 private:
  class Line;

  Line& borrow();

  const Gate& gate_;
  const std::string ca_file_;
  const std::chrono::milliseconds longest_silence_;

  std::mutex mutex_;  // Guards both lists.
  std::vector<std::unique_ptr<Line>> lines_;
  std::vector<Line*> idle_;
};

/// `localhost`, or a numeric loopback address.
bool isLoopback(const std::string& host);

}  // namespace lanyard::objects
