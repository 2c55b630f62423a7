#include "membership/servers.hpp"

#include <netdb.h>

#include <array>
#include <memory>

namespace lanyard::membership {
namespace {

std::vector<std::string> lookUp(const std::string& host, int flags) {
  addrinfo hints{};
  hints.ai_flags = flags;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &first) != 0) return {};
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);

  std::vector<std::string> found;
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (getnameinfo(each->ai_addr, each->ai_addrlen, text.data(), text.size(), nullptr, 0,
                    NI_NUMERICHOST) == 0) {
      found.emplace_back(text.data());
    }
  }
  return found;
}

std::vector<std::string> resolve(const std::string& host,
                                 const decltype(Options::resolver)& resolver) {
  if (!resolver || !lookUp(host, AI_NUMERICHOST).empty()) return lookUp(host, 0);
  try {
    return resolver(host);
  } catch (...) {
    return {};
  }
}

}  // namespace

std::string resolveServers(const std::vector<Address>& servers,
                           const decltype(Options::resolver)& resolver) {
  std::string list;
  for (const auto& server : servers) {
    for (const auto& address : resolve(server.host, resolver)) {
      // No brackets: the C client splits at the last colon.
      list.append(list.empty() ? "" : ",") += address + ':' + std::to_string(server.port);
    }
  }
  return list;
}

}  // namespace lanyard::membership
