#pragma once

#include <cstdint>
#include <string>

#include "io/loop.hpp"
#include "pool/ledger.hpp"
#include "topology/survey.hpp"

namespace lanyard::pool {

/// Takes each call to a node, and again after every setback, until it has an answer or its
/// deadline passes. Lives on the loop.
class Dispatcher final : public node::Caller {
 public:
  Dispatcher(const Options& options, io::Loop& loop, topology::Survey& survey);

  void start(Call& call);
  void expire(Instant now);
  /// Sends the parked calls that are due by then.
  void resume(Instant now);
  /// Fails every call, now and from now on.
  void close();

  [[nodiscard]] bool idle() const { return ledger_.size() == 0; }
  [[nodiscard]] bool callersWaiting() const { return ledger_.anyParked(); }
  void describe(Stats& stats) const;

 private:
  bool encode(node::Node& node, const node::Ticket& ticket, std::string& out) override;
  void onReply(node::Node& node, const node::Ticket& ticket, resp::Frame reply,
               bool guard_passed) override;
  void onLost(node::Node& node, const node::Ticket& ticket, const Error& cause) override;

  [[nodiscard]] Call* current(const node::Ticket& ticket) const;
  void route(Call& call);
  void park(Call& call, Instant retry_at);
  static void send(Call& call, node::Node& node, node::Lane lane, bool asking = false);

  void onRefusal(Call& call, node::Node& node, resp::Frame reply);
  bool followRedirect(Call& call, const node::Node& from, resp::Frame reply);
  void onLate(Call& call, node::Node& node, resp::Frame reply);
  void onUnconfirmed(Call& call, node::Node& node);
  void onTestimony(Call& call, resp::Frame reply);

  void endAttempt(Call& call);
  void resendAfter(Call& call, Clock::duration pause);
  void setBack(Call& call, Error cause);
  void succeed(Call& call, resp::Frame reply);
  void fail(Call& call, Error error);
  void finish(Call& call);
  [[nodiscard]] Error whyExpired(const Call& call) const;

  const Options& options_;
  io::Loop& loop_;
  topology::Survey& survey_;
  Ledger ledger_;
  std::string writer_id_;
  bool closed_ = false;
  Stats counts_;
};

Error closedError();

}  // namespace lanyard::pool
