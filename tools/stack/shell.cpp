#include "stack/shell.hpp"

#include <limits>
#include <stdexcept>

#include "base/text.hpp"
#include "resp/scanner.hpp"
#include "resp/writer.hpp"

namespace lanyard::stack {
namespace {

std::string encode(const Command& command) {
  std::string bytes;
  resp::appendArray(bytes, command.size());
  for (const auto& word : command) resp::appendBulk(bytes, word);
  return bytes;
}

Reply accepted(const Command& command, Reply reply) {
  if (reply.frame().is(resp::Type::error)) {
    throw std::runtime_error(printable(command.at(0)) + " failed: " + printable(reply.text()));
  }
  return reply;
}

}  // namespace

Shell::Shell(const Address& address, std::chrono::milliseconds timeout)
    : socket_(Socket::connect(address, timeout)) {}

Reply Shell::call(const Command& command) {
  send(command);
  return receive();
}

Reply Shell::require(const Command& command) {
  return accepted(command, call(command));
}

void Shell::requireAll(const std::vector<Command>& commands) {
  std::string bytes;
  for (const Command& command : commands) bytes += encode(command);
  sendBytes(bytes);
  for (const Command& command : commands) accepted(command, receive());
}

void Shell::send(const Command& command) {
  sendBytes(encode(command));
}

void Shell::sendBytes(std::string_view bytes) {
  socket_.send(bytes);
}

Reply Shell::receive() {
  using Status = resp::Scanner::Status;
  resp::Scanner scanner(std::numeric_limits<std::int32_t>::max());
  for (;;) {
    const auto [status, size] = scanner.scan(input_);
    if (status == Status::complete) {
      Reply reply(input_.substr(0, size));
      input_.erase(0, size);
      return reply;
    }
    if (status != Status::incomplete) throw std::runtime_error("not RESP: " + printable(input_));
    const std::string more = socket_.receive();
    if (more.empty()) throw std::runtime_error("the server closed the connection");
    input_ += more;
  }
}

}  // namespace lanyard::stack
