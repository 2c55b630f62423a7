#include "io/resolver.hpp"

#include <netdb.h>

#include <array>
#include <system_error>
#include <utility>

#include "base/thread.hpp"

namespace lanyard::io {
namespace {

constexpr std::chrono::seconds unclaimed_answer_life{3};

Resolver::Addresses askSystem(const std::string& host, int flags) {
  addrinfo hints{};
  hints.ai_flags = flags;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &first) != 0) return {};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);

  Resolver::Addresses addresses;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0,
                    NI_NUMERICHOST) == 0) {
      addresses.emplace_back(text.data());
    }
  }
  return addresses;
}

Resolver::Addresses lookUp(const Resolver::Lookup& lookup, const std::string& host) {
  try {
    return lookup ? lookup(host) : askSystem(host, 0);
  } catch (...) {
    return {};
  }
}

}  // namespace

Resolver::Resolver(Loop& loop, Lookup lookup) : loop_(loop), lookup_(std::move(lookup)) {
  way_back_->resolver = this;
}

Resolver::~Resolver() {
  const std::lock_guard lock(way_back_->mutex);
  way_back_->resolver = nullptr;
}

void Resolver::resolve(const std::string& host, const std::shared_ptr<Listener>& listener) {
  if (const Addresses numeric = askSystem(host, AI_NUMERICHOST); !numeric.empty()) {
    listener->onResolved(numeric);
    return;
  }
  Name& name = names_[host];
  if (Clock::now() < name.unclaimed_until) {
    listener->onResolved(name.addresses);
    return;
  }
  std::erase_if(name.listeners, [](const auto& earlier) { return earlier.expired(); });
  name.listeners.push_back(listener);
  if (!std::exchange(name.looking_up, true)) startLookup(host);
}

void Resolver::startLookup(const std::string& host) {
  try {
    startThread("lanyard-dns", [host, lookup = lookup_, way_back = way_back_] {
      const Addresses addresses = lookUp(lookup, host);
      const std::lock_guard lock(way_back->mutex);
      if (Resolver* resolver = way_back->resolver) {
        resolver->loop_.post([resolver, host, addresses] { resolver->answer(host, addresses); });
      }
    }).detach();
  } catch (const std::system_error&) {
    answer(host, {});
  }
}

void Resolver::answer(const std::string& host, const Addresses& addresses) {
  Name& name = names_[host];
  name.looking_up = false;
  if (!addresses.empty()) name.addresses = addresses;
  bool claimed = false;
  for (const auto& waiting : std::exchange(name.listeners, {})) {
    if (const auto listener = waiting.lock()) {
      claimed = true;
      listener->onResolved(name.addresses);
    }
  }
  if (!claimed) name.unclaimed_until = Clock::now() + unclaimed_answer_life;
}

}  // namespace lanyard::io
