// A second process with a client of its own, for what cannot be measured from inside the first.
//
//   memory URL                 prints its peak resident bytes and its records, once connected
//   watch URL SEED FIRST COUNT prints "ready", then when it saw each of the users revoked, in
//                              nanoseconds on the monotonic clock, which all processes share

#include <chrono>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "bench/uids.hpp"
#include "lanyard/client.hpp"

namespace lanyard::bench {
namespace {

/// getrusage would not do: its peak starts from that of the parent.
std::size_t peakResidentBytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    std::size_t kibibytes = 0;
    if (word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
  throw std::runtime_error("/proc/self/status has no VmHWM");
}

void watch(const Client& client, std::uint64_t seed, std::size_t first, std::size_t count) {
  const Stamp issued_at = *client.now();
  std::vector<std::chrono::nanoseconds> seen(count);
  std::cout << "ready" << std::endl;
  for (std::size_t user = 0; user < count; ++user) {
    const std::string uid = uidOf(seed, first + user);
    while (!*client.isRevoked(uid, issued_at)) std::this_thread::yield();
    seen[user] = std::chrono::steady_clock::now().time_since_epoch();
  }
  for (const auto time : seen) std::cout << time.count() << '\n';
}

void run(const std::vector<std::string>& arguments) {
  const Client client = *Client::connect(arguments.at(1));
  if (arguments.at(0) == "memory") {
    std::cout << peakResidentBytes() << ' ' << client.stats().index_records << '\n';
  } else {
    watch(client, std::stoull(arguments.at(2)), std::stoul(arguments.at(3)),
          std::stoul(arguments.at(4)));
  }
}

}  // namespace
}  // namespace lanyard::bench

int main(int argc, char** argv) try {
  lanyard::bench::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
