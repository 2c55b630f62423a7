#include "options/ensemble.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace lanyard::options {
namespace {

constexpr std::uint16_t default_zookeeper_port = 2181;

/// ZooKeeper would take an =, but it is the mark of an option that lost its separator.
bool isPathSegment(std::string_view segment) {
  return segment != "." && segment != ".." && std::ranges::none_of(segment, [](unsigned char byte) {
           return byte < ' ' || byte == 0x7f || byte == '=';
         });
}

}  // namespace

std::optional<std::vector<Address>> parseAddresses(std::string_view text,
                                                   std::uint16_t default_port) {
  std::vector<Address> addresses;
  for (const auto piece : split(text, ',')) {
    if (trim(piece).empty()) continue;
    auto address = Address::parse(piece, default_port);
    if (!address.ok()) return std::nullopt;
    addresses.push_back(std::move(*address));
  }
  return addresses;
}

std::string formatAddresses(const std::vector<Address>& addresses) {
  std::string text;
  for (const auto& address : addresses) text.append(text.empty() ? "" : ",") += address.toString();
  return text;
}

std::optional<Ensemble> Ensemble::parse(std::string_view text) {
  text = trim(text);
  const auto hosts = text.substr(0, text.find('/'));
  auto servers = parseAddresses(hosts, default_zookeeper_port);
  if (!servers || servers->empty()) return std::nullopt;

  std::string path;
  for (const auto segment : split(text.substr(hosts.size()), '/')) {
    if (!isPathSegment(segment)) return std::nullopt;
    if (!segment.empty()) path.append("/").append(segment);
  }
  if (path.empty()) return std::nullopt;
  return Ensemble{std::move(*servers), std::move(path)};
}

}  // namespace lanyard::options
