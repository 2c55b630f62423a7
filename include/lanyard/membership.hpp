#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "lanyard/address.hpp"
#include "lanyard/result.hpp"

namespace lanyard {

/// A changing list of storage nodes. The `zookeeper` option makes one; implement this to use any
/// other directory, and put it in Options::membership.
class Membership {
 public:
  /// Gets the whole list each time that it may have changed, or the reason why it cannot be read.
  /// After an error or an empty list, the client keeps the nodes that it last knew.
  using Listener = std::function<void(const Result<std::vector<Address>>&)>;

  /// Once its destructor returns, the listener is not running and will not be called again.
  class Watch {
   public:
    virtual ~Watch() = default;
  };

  virtual ~Membership() = default;

  /// Must not block. The listener may be called from any thread, one call at a time, starting
  /// with the current list as soon as that is known.
  [[nodiscard]] virtual std::unique_ptr<Watch> watch(Listener listener) = 0;
};

}  // namespace lanyard
