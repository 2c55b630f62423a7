#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "lanyard/options.hpp"
#include "lanyard/result.hpp"
#include "lanyard/revocation.hpp"

namespace lanyard {

struct PublisherStats {
  bool leading = false;  ///< Always, without an election.
  std::uint64_t rounds = 0;
  std::uint64_t records = 0;  ///< Taken from the journal and published.
  std::uint64_t lost_races = 0;
  std::uint64_t rebuilds = 0;
  Stamp complete_until;               ///< Of the last `head` that it saw.
  std::optional<Error> last_failure;  ///< Until a round succeeds.
};

/// Copies revocations from the journal into the chunks that `Options::chunks` names. Any number may
/// run at once, and be killed or frozen at any point, without losing a record. Thread-safe.
class Publisher {
 public:
  /// Returns once the journal and the chunks' location have both answered. Publishes nothing yet.
  static Result<Publisher> connect(std::string_view url);
  static Result<Publisher> connect(const Options& options);

  Publisher(Publisher&& other) noexcept;
  Publisher& operator=(Publisher&& other) noexcept;
  ~Publisher();

  /// One round on this thread, whoever leads. On success the chunks are complete up to the returned
  /// stamp, which is later than every revocation that was confirmed before the call.
  Result<Stamp> publish();

  /// Runs a round each `publish_interval` on a thread of its own, until `close`. With the
  /// `election` option it does so only while it leads, or finds the leader idle. Failures are
  /// logged and tried again.
  void start();
  void close();

  [[nodiscard]] PublisherStats stats() const;

 private:
  struct Parts;
  explicit Publisher(std::unique_ptr<Parts> parts) noexcept;

  std::unique_ptr<Parts> parts_;
};

}  // namespace lanyard
