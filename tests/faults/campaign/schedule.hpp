#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "faults/campaign/site.hpp"
#include "faults/campaign/users.hpp"

namespace lanyard::campaign {

/// Seeded faults, one at a time, each of a kind that no caller should notice. Each round has every
/// chosen kind once, in a new order.
class Schedule {
 public:
  static std::vector<std::string> kinds();

  /// `feed_outage` is how long `starve-feed` lasts.
  Schedule(Site& site, std::uint64_t seed, std::vector<std::string> chosen,
           std::chrono::milliseconds feed_outage);

  /// Returns the fault's kind once the Cluster has all its copies again. Throws if the fault did
  /// not strike, or if the Cluster does not recover.
  std::string strikeNext();

 private:
  struct Kind {
    const char* name;
    void (Schedule::*strike)();
  };
  static std::vector<Kind> table();

  void killPrimary();
  void freezePrimary();
  void pausePrimary();
  void isolatePrimary();
  void killReplica();
  void freezeReplica();
  void moveSlots();
  void dropReplies();
  void delayRequests();
  void delayPastExpiry();
  void starveFeed();
  void stopZooKeeper();

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string anyOf(const Users& users);
  /// A counter's or the journal's, so that a fault always meets writes that the checker can judge.
  std::size_t anySlot();
  stack::StoreServer& anyReplica();
  void awaitPromotion(std::size_t slot, std::size_t old_primary);
  void dropReply(Action action, const Users& users);
  void delayFirstCopies(std::chrono::milliseconds delay);

  Site& site_;
  stack::Cluster& cluster_;
  std::mt19937_64 random_;
  std::vector<std::string> chosen_;
  std::chrono::milliseconds feed_outage_;
  std::size_t struck_ = 0;
};

}  // namespace lanyard::campaign
