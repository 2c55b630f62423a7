#pragma once

#include <memory>

#include "lanyard/membership.hpp"
#include "lanyard/options.hpp"

namespace lanyard {

/// The nodes listed under `options.zookeeper`. Each watch has a ZooKeeper session of its own, and
/// reports an error for as long as it cannot read the list. Does no I/O, and fails only with
/// ErrorCode::invalid_option.
Result<std::shared_ptr<Membership>> zooKeeperMembership(const Options& options);

/// One node's entry in that list. The destructor withdraws it; if ZooKeeper does not answer within
/// two seconds, the entry lasts until its session expires.
class Registration {
 public:
  virtual ~Registration() = default;

  /// Returns at once. The entry is then made to exist or not, whatever happens to ZooKeeper
  /// meanwhile; progress and failures go to the log.
  virtual void setListed(bool listed) = 0;
};

/// Starts out not listed. Fails as zooKeeperMembership does.
Result<std::unique_ptr<Registration>> zooKeeperRegistration(const Options& options,
                                                            const Address& node);

}  // namespace lanyard
