#pragma once

#include <fcntl.h>
#include <sys/socket.h>

#include <boost/system/error_code.hpp>
#include <cstdint>
#include <string>
#include <system_error>

namespace lanyard::mock {

inline void closeOnExec(int descriptor) {
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

/// Shuts the socket down first, since a forked child may hold a copy that would keep it open.
void shutDownAndClose(auto& socket) {
  if (!socket.is_open()) return;
  ::shutdown(socket.native_handle(), SHUT_RDWR);
  boost::system::error_code ignored;
  socket.close(ignored);
}

[[noreturn]] inline void throwCannotListen(int error_number, std::uint16_t port) {
  throw std::system_error(error_number, std::generic_category(),
                          "cannot listen on 127.0.0.1:" + std::to_string(port));
}

}  // namespace lanyard::mock
