#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "io/loop.hpp"

namespace lanyard::io {

/// Looks up host names for the loop. Each lookup has a detached thread, so that one that hangs
/// holds up neither other names nor the client's close; a name has one lookup at a time.
class Resolver {
 public:
  using Addresses = std::vector<std::string>;
  using Lookup = std::function<Addresses(const std::string& host)>;

  class Listener {
   public:
    virtual ~Listener() = default;
    /// Numeric addresses. If the lookup failed, the last ones known, or none.
    virtual void onResolved(const Addresses& addresses) = 0;
  };

  /// An empty `lookup` means the system's.
  Resolver(Loop& loop, Lookup lookup);
  ~Resolver();

  /// On the loop, as is the answer, which may come before this returns.
  void resolve(const std::string& host, const std::shared_ptr<Listener>& listener);

 private:
  struct Name {
    Addresses addresses;
    std::vector<std::weak_ptr<Listener>> listeners;
    bool looking_up = false;
    Instant unclaimed_until;  // An answer slower than a connect attempt serves the next attempt.
  };

  struct WayBack {
    std::mutex mutex;
    Resolver* resolver = nullptr;
  };

  void startLookup(const std::string& host);
  void answer(const std::string& host, const Addresses& addresses);

  Loop& loop_;
  Lookup lookup_;
  std::map<std::string, Name> names_;
  std::shared_ptr<WayBack> way_back_ = std::make_shared<WayBack>();
};

}  // namespace lanyard::io
