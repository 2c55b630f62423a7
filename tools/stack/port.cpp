#include "stack/port.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <fstream>
#include <stdexcept>
#include <string>

#include "base/random.hpp"
#include "stack/socket.hpp"

namespace lanyard::stack {
namespace {

constexpr unsigned lowest_port = 10'000;
constexpr unsigned port_count = 20'000;

bool isEphemeral(unsigned port) {
  unsigned first = 32'768;
  unsigned last = 60'999;
  std::ifstream("/proc/sys/net/ipv4/ip_local_port_range") >> first >> last;
  return port >= first && port <= last;
}

}  // namespace

Port::Port() {
  constexpr int attempts = 1000;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    number_ = static_cast<std::uint16_t>(lowest_port + randomNumber() % port_count);
    // Some hosts make every port ephemeral. One of those is better than none.
    if (attempt < attempts / 2 && isEphemeral(number_)) continue;
    if (claim() && Socket::listen(address())) return;
  }
  throw std::runtime_error("cannot find a free loopback port");
}

/// A name in the abstract socket namespace is a lock that has the same scope as the port itself,
/// and that the kernel releases when its holder dies.
bool Port::claim() {
  claim_ = Descriptor(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "open a socket");
  sockaddr_un name{};
  name.sun_family = AF_UNIX;
  ("lanyard-port-" + std::to_string(number_)).copy(&name.sun_path[1], sizeof name.sun_path - 1);
  return ::bind(claim_.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0;
}

}  // namespace lanyard::stack
