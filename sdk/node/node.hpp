#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>

#include "node/connection.hpp"
#include "node/health.hpp"
#include "node/questions.hpp"
#include "node/report.hpp"

namespace lanyard::node {

/// Each has its own connection. Reads never queue behind a WAIT, and only `witness` is ever
/// knowingly served by a replica.
enum class Lane : std::uint8_t { read, write, witness };

/// What the routing table has made of a node.
struct Duty {
  NodeRole role = NodeRole::unknown;
  unsigned confirming_replicas = 0;
  /// Outside a Cluster nothing else would tell a reader that the node has been demoted.
  bool check_role_on_reads = false;
};

/// One server address: its connections, its health and what it last said of itself. Lives on the
/// loop. After any failure it gets no calls until it has passed an inspection, because it may have
/// restarted as something else.
class Node {
 public:
  Node(Context& context, io::Destination destination, Caller& caller);

  [[nodiscard]] const Address& address() const { return destination_.address; }
  [[nodiscard]] const io::Destination& destination() const { return destination_; }

  void send(Lane lane, const Ticket& ticket);
  void ask(std::initializer_list<std::string_view> command, Answer answer);

  [[nodiscard]] bool usable() const { return inspected_ok_ && health_.healthy(); }
  [[nodiscard]] bool healthy() const { return health_.healthy(); }
  /// Demands a new inspection, without counting a failure.
  void doubt();
  /// Returns the error with this node's address in front.
  Error recordFailure(Error error);
  [[nodiscard]] Error blame(Error error) const;
  [[nodiscard]] std::uint64_t failures() const { return failures_; }
  [[nodiscard]] const std::optional<Error>& lastFailure() const { return last_failure_; }
  [[nodiscard]] Instant failedAt() const { return failed_at_; }

  void beginInspection() { inspecting_ = true; }
  /// A failed inspection has had its failure recorded, or has none of its own.
  void endInspection(bool passed);
  [[nodiscard]] bool inspecting() const { return inspecting_; }
  [[nodiscard]] Instant inspectedAt() const { return inspected_at_; }
  void setReport(Report report) { report_ = std::move(report); }
  /// The last one, which outlives a failure.
  [[nodiscard]] const std::optional<Report>& report() const { return report_; }

  void assign(const Duty& duty);
  [[nodiscard]] const Duty& duty() const { return duty_; }

  /// The server's clock read `time` a moment ago.
  void setClock(std::chrono::microseconds time);
  /// What the server's clock will have reached, at least, at a local instant.
  [[nodiscard]] std::chrono::milliseconds serverTimeAt(Instant instant) const;

  /// Fails stalled connections. With `loop_was_away`, silence so far is not the node's fault.
  void watch(Instant now, bool loop_was_away);
  /// The longest of its connections'.
  [[nodiscard]] Clock::duration silence(Instant now) const;
  [[nodiscard]] bool idle() const;
  [[nodiscard]] std::size_t openConnections() const;
  [[nodiscard]] std::uint64_t requests() const { return requests_; }

 private:
  void dropCalls(const Error& cause);

  Context& context_;
  io::Destination destination_;
  Connection reads_;
  Connection writes_;
  Connection witness_reads_;
  Questions questions_;
  std::array<Connection*, 4> connections_;  // The lanes, then the questions'.

  Health health_;
  std::optional<Error> last_failure_;
  Instant failed_at_;
  std::uint64_t failures_ = 0;
  std::uint64_t requests_ = 0;

  bool inspecting_ = false;
  bool inspected_ok_ = false;
  Instant inspected_at_;
  std::optional<Report> report_;
  Duty duty_;
  Clock::duration clock_offset_{};
};

}  // namespace lanyard::node
