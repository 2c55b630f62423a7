#include "nodes/request_log.hpp"

namespace lanyard::mock {
namespace {

constexpr std::size_t most_requests = 100'000;
constexpr std::size_t most_bytes = std::size_t{64} << 20U;

std::size_t bytesOf(const Request& request) {
  std::size_t bytes = 0;
  for (const auto& word : request.words) bytes += sizeof(std::string) + word.size();
  return bytes;
}

}  // namespace

void RequestLog::add(std::size_t node, std::uint64_t connection, Words words) {
  const std::string name = upperCase(words[0]);
  // HELLO is not supported, but other clients try it first, with their password.
  if (name == "AUTH" || name == "HELLO") words = words.first(1);
  Request& request =
      requests_.emplace_back(Request{node, connection, {words.begin(), words.end()}});
  request.words[0] = name;
  bytes_ += bytesOf(request);
  while (requests_.size() > most_requests || bytes_ > most_bytes) {
    bytes_ -= bytesOf(requests_.front());
    requests_.pop_front();
  }
}

}  // namespace lanyard::mock
