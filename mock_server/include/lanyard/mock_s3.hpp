#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lanyard/options.hpp"

namespace lanyard::mock {

struct S3Config {
  std::uint16_t port = 0;  ///< With 0, it takes a free one.
  std::string bucket = "lanyard";
  std::string region = "us-east-1";
  S3Credentials credentials{"mock-key", "mock-secret"};
  std::size_t page_size = 1000;  ///< The most keys in one page of a listing.
  /// How far the server's clock is ahead. Past 15 minutes either way, it refuses every request.
  std::chrono::seconds clock_offset{};
};

/// What an S3Fault does to a request.
enum class S3Action : std::uint8_t {
  reply,       ///< Do not apply it. Reply with `status` and `code`.
  drop_reply,  ///< Apply it and close the connection.
  hold,        ///< Keep it waiting for S3Server::releaseHeld. Its conditions are judged only then.
};

/// Strikes the next `times` properly signed requests that meet both of its conditions.
struct S3Fault {
  static constexpr std::size_t always = std::numeric_limits<std::size_t>::max();

  std::string method{};      ///< In either case. Any, if empty.
  std::string containing{};  ///< Part of the key.
  std::size_t times = 1;

  S3Action action = S3Action::reply;
  int status = 503;
  std::string code{};  ///< If empty, what S3 usually says with that status.
};

/// An entry of the request log.
struct S3Request {
  std::string method;
  std::string key;  ///< Empty for a listing.
  bool conditional = false;
  int status = 0;         ///< Also of a reply that was dropped.
  std::size_t bytes = 0;  ///< Of the object that a PUT brought or a GET took away.
};

/// One bucket on 127.0.0.1, in memory, served by one thread of its own. It checks signatures and
/// conditions as AWS does. Any thread may call any method, and a wrong argument throws. A key is
/// whole, such as `chunks/head`.
class S3Server {
 public:
  explicit S3Server(const S3Config& config = {});
  S3Server(const S3Server&) = delete;
  S3Server& operator=(const S3Server&) = delete;
  ~S3Server();

  /// `http://127.0.0.1:port`
  [[nodiscard]] std::string endpoint() const;
  /// With `chunks`, `s3_endpoint`, `s3_region` and `s3_credentials` set.
  [[nodiscard]] Options options(const std::string& prefix = "chunks") const;
  /// A chunks-only client's URL. The credentials must reach that client some other way.
  [[nodiscard]] std::string url(const std::string& prefix = "chunks") const;
  /// `NAME=value` for each of AWS's variables that leads another process here.
  [[nodiscard]] std::vector<std::string> environment() const;

  /// From now on the earlier ones get `ExpiredToken`. Every `options()` hands out the new ones.
  void rotateCredentials(const S3Credentials& credentials);

  void inject(S3Fault fault);
  void clearFaults();
  /// How many faults are not yet used up.
  [[nodiscard]] std::size_t pendingFaults() const;
  /// How many requests are being held.
  [[nodiscard]] std::size_t held() const;
  /// Applies and answers them, oldest first, even if their senders have gone. Returns how many.
  std::size_t releaseHeld();

  /// The last 100,000, in the order in which they were answered.
  [[nodiscard]] std::vector<S3Request> requests() const;
  void clearRequests();
  /// How many connections it has accepted since it started.
  [[nodiscard]] std::size_t connections() const;

  /// Sorted.
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::optional<std::string> object(const std::string& key) const;
  void setObject(const std::string& key, std::string bytes);
  void removeObject(const std::string& key);
  /// Removes every object.
  void clear();
  /// Moves every object's Last-Modified back, as if that much time had passed.
  void ageObjects(std::chrono::seconds by);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lanyard::mock
