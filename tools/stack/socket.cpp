#include "stack/socket.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <memory>
#include <stdexcept>

namespace lanyard::stack {
namespace {

using Endpoint = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

Endpoint resolve(const Address& address) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const std::string port = std::to_string(address.port);
  if (const int failure = ::getaddrinfo(address.host.c_str(), port.c_str(), &hints, &found)) {
    throw std::runtime_error("cannot resolve " + address.host + ": " + ::gai_strerror(failure));
  }
  return {found, ::freeaddrinfo};
}

Descriptor openSocket(const Endpoint& endpoint) {
  return {::socket(endpoint->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "open a socket"};
}

template <typename Value>
void setOption(const Descriptor& socket, int level, int name, Value value) {
  if (::setsockopt(socket.get(), level, name, &value, sizeof value) != 0) {
    throwSystemError("set a socket option");
  }
}

template <typename Transfer>
std::size_t transfer(const char* action, Transfer attempt) {
  for (;;) {
    const ssize_t size = attempt();
    if (size >= 0) return static_cast<std::size_t>(size);
    if (errno == EAGAIN) errno = ETIMEDOUT;
    if (errno != EINTR) throwSystemError(action);
  }
}

}  // namespace

Socket::Socket(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  setOption(descriptor_, IPPROTO_TCP, TCP_NODELAY, 1);
}

Socket Socket::connect(const Address& address, std::chrono::milliseconds timeout) {
  const Endpoint endpoint = resolve(address);
  Descriptor socket = openSocket(endpoint);
  const timeval limit{timeout.count() / 1000, timeout.count() % 1000 * 1000};
  setOption(socket, SOL_SOCKET, SO_RCVTIMEO, limit);
  setOption(socket, SOL_SOCKET, SO_SNDTIMEO, limit);
  if (::connect(socket.get(), endpoint->ai_addr, endpoint->ai_addrlen) != 0) {
    throwSystemError("connect to " + address.toString());
  }
  return Socket(std::move(socket));
}

std::optional<Socket> Socket::listen(const Address& address) {
  const Endpoint endpoint = resolve(address);
  Descriptor socket = openSocket(endpoint);
  setOption(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (::bind(socket.get(), endpoint->ai_addr, endpoint->ai_addrlen) == 0 &&
      ::listen(socket.get(), SOMAXCONN) == 0) {
    return Socket(std::move(socket));
  }
  if (errno != EADDRINUSE) throwSystemError("listen on " + address.toString());
  return std::nullopt;
}

Socket Socket::accept() const {
  return Socket({::accept4(descriptor_.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept"});
}

void Socket::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    bytes.remove_prefix(transfer("send", [&] {
      return ::send(descriptor_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    }));
  }
}

std::string Socket::receive() const {
  std::array<char, 65536> buffer;
  const std::size_t size = transfer(
      "receive", [&] { return ::recv(descriptor_.get(), buffer.data(), buffer.size(), 0); });
  return {buffer.data(), size};
}

void Socket::shutdown() const noexcept {
  ::shutdown(descriptor_.get(), SHUT_RDWR);
}

}  // namespace lanyard::stack
