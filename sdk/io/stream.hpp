#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/reactor.hpp"
#include "io/resolver.hpp"
#include "io/tls.hpp"
#include "lanyard/address.hpp"

namespace lanyard::io {

/// What every stream of one loop shares.
struct Network {
  Reactor& reactor;
  Resolver& resolver;
  TlsContext tls;
};

struct Destination {
  Address address;
  /// The certificate must be for one of these. The first that is a host name is sent as SNI.
  std::vector<std::string> tls_names;
};

/// One TCP or TLS connection, used on the loop. It has no timeouts: its owner destroys it.
class Stream {
 public:
  /// Never called from inside a method of Stream, nor after its destruction, which they may cause.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void onOpen() = 0;
    virtual void onBytes(std::string_view bytes) = 0;
    /// Some of the bytes given to `write` have left; all of them if `writing` is now false.
    virtual void onWritten() = 0;
    virtual void onBroken(Error error) = 0;
  };

  /// `attempt` picks which of a name's addresses is tried first, so that a silent one is passed.
  Stream(Network& network, const Destination& destination, std::size_t attempt, Listener& listener);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// Only when open and not writing. Takes the bytes and leaves an empty buffer for reuse.
  void write(std::string& bytes);
  [[nodiscard]] bool writing() const;

 private:
  class Socket;
  class Lookup;
  std::shared_ptr<Socket> socket_;
  std::shared_ptr<Lookup> lookup_;
};

}  // namespace lanyard::io
