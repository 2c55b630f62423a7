#pragma once

#include <memory>

#include "lanyard/options.hpp"

namespace lanyard {

/// One candidate's place in an election. The destructor gives it up.
///
/// An election only saves work: two candidates may both lead for a while, and nothing may depend
/// on there being one.
class Election {
 public:
  virtual ~Election() = default;

  /// True for the first candidate in line. Also true once ZooKeeper has been out of reach, or has
  /// refused this candidate, for `zookeeper_session`: its outage must not stop the work.
  /// Thread-safe, and does no I/O.
  [[nodiscard]] virtual bool leading() const = 0;
};

/// Joins the line under `options.election`, in the background. Fails only with
/// ErrorCode::invalid_option.
Result<std::unique_ptr<Election>> zooKeeperElection(const Options& options);

}  // namespace lanyard
