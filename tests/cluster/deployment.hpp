#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stack/cluster.hpp"
#include "stack/sentinels.hpp"
#include "support/catch.hpp"
#include "support/clients.hpp"
#include "topology/slot.hpp"

namespace lanyard::test {

/// A uid whose records share the journal's slot.
inline const std::string journal_uid = "journal";
inline const topology::Slot journal_slot = topology::slotOf(journal_uid);
inline const Key theme{journal_uid, "blog", "theme"};
inline const std::string blog_key = "lanyard:v1:{journal}:r:blog";

/// On a busy machine an election can outlast the default timeout.
inline Options patient(const std::string& url) {
  Options options = *Options::fromUrl(url);
  options.timeout = stack::patience;
  return options;
}

/// For calls that are meant to fail.
inline Options impatient(const std::string& url) {
  Options options = *Options::fromUrl(url);
  options.timeout = std::chrono::milliseconds(1500);
  options.feed = false;
  return options;
}

/// Who replaces a dead primary.
enum class Elector : std::uint8_t { cluster, sentinels, administrator };

/// Three copies of the shard that has the journal, in either topology.
class Deployment {
 public:
  using Nodes = std::vector<stack::StoreServer*>;

  Deployment(Elector elector, stack::Engine engine) {
    if (elector == Elector::cluster) {
      cluster_.emplace(engine);
      return;
    }
    set_.emplace(2, engine);
    if (elector == Elector::sentinels) sentinels_.emplace(*set_);
  }

  [[nodiscard]] std::string url() const { return cluster_ ? cluster_->url() : set_->url(); }

  stack::StoreServer& primary() {
    return cluster_ ? cluster_->node(cluster_->primaryOf(journal_slot)) : set_->primary();
  }

  Nodes replicas() {
    Nodes nodes;
    if (cluster_) {
      for (const auto index : cluster_->replicasOf(journal_slot)) {
        nodes.push_back(&cluster_->node(index));
      }
      return nodes;
    }
    for (std::size_t index = 0; index < set_->size(); ++index) nodes.push_back(&set_->node(index));
    std::erase(nodes, &primary());
    return nodes;
  }

  void settle() {
    if (cluster_) return cluster_->settle();
    if (sentinels_) return sentinels_->settle();
    set_->settle();
  }

  /// Freezes the replicas and cuts their links, or the kernel would keep writes for them.
  void stall(const Nodes& stalled) {
    stack::Shell shell = primary().shell();
    for (stack::StoreServer* replica : stalled) replica->freeze();
    shell.require({"CLIENT", "KILL", "TYPE", "replica"});
  }

  /// Until `elect`. Not for Sentinels.
  void putOffElections() {
    if (!cluster_) return;
    for (const auto* replica : replicas()) setCandidate(*replica, false);
  }

  void elect(const stack::StoreServer& replica) {
    if (cluster_) {
      setCandidate(replica, true);
      return settle();
    }
    const auto addresses = set_->addresses();
    set_->promote(static_cast<std::size_t>(std::ranges::find(addresses, replica.address()) -
                                           addresses.begin()));
  }

  [[nodiscard]] stack::Cluster& cluster() { return cluster_.value(); }

 private:
  static void setCandidate(const stack::StoreServer& replica, bool candidate) {
    replica.shell().require(
        {"CONFIG", "SET", "cluster-replica-no-failover", candidate ? "no" : "yes"});
  }

  std::optional<stack::Cluster> cluster_;
  std::optional<stack::ReplicaSet> set_;
  std::optional<stack::Sentinels> sentinels_;
};

/// Whether the node has applied a write of `theme`, confirmed or not.
inline bool comesToHold(const stack::StoreServer& primary, const std::string& value) {
  return eventually([&] { return primary.call({"HGET", blog_key, "theme"}).text() == value; });
}

inline bool learnsOf(const Client& client, const std::string& uid, Stamp cutoff) {
  return eventually([&] {
    const auto revoked = client.isRevoked(uid, cutoff);
    return revoked.ok() && *revoked;
  });
}

}  // namespace lanyard::test
