#include "lanyard/address.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace lanyard {
namespace {

constexpr std::size_t longest_host = 255;

char lowerCase(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace

Result<Address> Address::parse(std::string_view text, std::uint16_t default_port) {
  text = trim(text);
  const auto refuse = [text](const char* why) {
    return Error(ErrorCode::invalid_option, "address \"" + printable(text) + "\": " + why);
  };

  const bool bracketed = text.starts_with('[');
  const auto host_end = text.find(bracketed ? ']' : ':');
  if (bracketed && host_end == std::string_view::npos) return refuse("the closing ] is missing");
  std::string host(bracketed ? text.substr(1, host_end - 1) : text.substr(0, host_end));
  const auto rest = text.substr(host.size() + (bracketed ? 2 : 0));

  if (std::ranges::count(rest, ':') > 1) return refuse("write an IPv6 address as [address]:port");
  if (host.empty()) return refuse("the host is missing");
  std::ranges::transform(host, host.begin(), lowerCase);
  if (host.size() > longest_host ||
      host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_:%") != std::string::npos) {
    return refuse("that is not a host name or an IP address");
  }

  if (rest.empty()) {
    if (default_port == 0) return refuse("the port is missing");
    return Address{std::move(host), default_port};
  }
  const auto port = parseNumber<std::uint16_t>(rest.substr(1));
  if (rest[0] != ':' || !port || *port == 0) return refuse("the port must be from 1 to 65535");
  return Address{std::move(host), *port};
}

std::string Address::toString() const {
  const bool ipv6 = host.find(':') != std::string::npos;
  return (ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

}  // namespace lanyard
