#include "topology/cluster_map.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "node/refusal.hpp"

namespace lanyard::topology {
namespace {

/// Servers write IPv6 without brackets, an empty host for "where you asked" and ? for "unknown".
std::optional<Address> endpoint(std::string_view host, std::string_view port,
                                const std::string& asked) {
  auto address =
      Address::parse("[" + (host.empty() ? asked : std::string(host)) + "]:" + std::string(port));
  return address.ok() ? std::optional(*std::move(address)) : std::nullopt;
}

/// The second field of CLUSTER NODES: `ip:port@bus_port[,hostname[,more]]`.
struct Location {
  explicit Location(std::string_view field) {
    const auto parts = split(field, ',');
    const auto ip_and_port = parts[0].substr(0, parts[0].find('@'));
    const auto colon = ip_and_port.rfind(':');
    ip = ip_and_port.substr(0, colon);
    port = ip_and_port.substr(colon + 1);
    if (parts.size() > 1) hostname = parts[1];
  }

  std::string_view ip;
  std::string_view port;
  std::string_view hostname;
};

using Locations = std::map<std::string, Location>;

Locations readMembers(std::string_view nodes, ClusterMap& map) {
  constexpr std::size_t epoch_field = 6;
  Locations locations;
  for (const auto line : split(nodes, '\n')) {
    const auto fields = split(trim(line), ' ');
    if (fields.size() <= epoch_field) continue;
    const auto flags = split(fields[2], ',');
    const auto has = [&](std::string_view flag) { return std::ranges::count(flags, flag) > 0; };
    if (has("handshake")) continue;

    const std::string id(fields[0]);
    ClusterMap::Member& member = map.members[id];
    if (has("slave")) member.primary_id = fields[3];
    member.epoch = parseNumber<std::uint64_t>(fields[epoch_field]).value_or(0);
    member.failed = has("fail") || has("fail?");
    if (!has("noaddr")) locations.emplace(id, Location(fields[1]));
  }
  return locations;
}

/// Which of a member's names CLUSTER SLOTS would give.
enum class Naming : std::uint8_t { ip, hostname, asked };

/// False if the range is malformed.
bool readRange(resp::Frame range, const Locations& locations, const std::string& asked,
               ClusterMap& map, Naming& naming) {
  const auto fields = range.elements();
  if (fields.size() < 3) return false;
  const std::int64_t first = fields[0].integer();
  const std::int64_t last = fields[1].integer();
  if (first < 0 || first > last || last >= std::int64_t{slot_count}) return false;

  for (std::size_t place = 2; place < fields.size(); ++place) {
    const auto server = fields[place].elements();
    if (server.size() < 3) return false;
    const std::string id(server[2].text());
    const auto host = server[0].text();
    map.members[id].address = endpoint(host, std::to_string(server[1].integer()), asked);
    if (place != 2) continue;

    const auto location = locations.find(id);
    if (server[0].is(resp::Type::null)) {
      naming = Naming::asked;
    } else if (location != locations.end() && !host.empty() && host == location->second.hostname) {
      naming = Naming::hostname;
    }
    auto owner = std::ranges::find(map.owners, id);
    if (owner == map.owners.end()) owner = map.owners.insert(owner, id);
    if (map.owners.size() > slot_count) return false;
    std::fill(map.owner_of_slot.begin() + first, map.owner_of_slot.begin() + last + 1,
              static_cast<std::uint16_t>(owner - map.owners.begin()));
  }
  return true;
}

}  // namespace

Result<ClusterMap> ClusterMap::parse(resp::Frame slots, std::string_view nodes,
                                     const std::string& asked) {
  ClusterMap map;
  map.owner_of_slot.assign(slot_count, no_owner);
  const Locations locations = readMembers(nodes, map);
  if (locations.empty()) return node::unexpectedReply("CLUSTER NODES");

  Naming naming = Naming::ip;
  const auto readable = [&](resp::Frame range) {
    return readRange(range, locations, asked, map, naming);
  };
  if (!slots.is(resp::Type::array) || !std::ranges::all_of(slots.elements(), readable)) {
    return node::unexpectedReply("CLUSTER SLOTS");
  }
  for (const auto& [id, location] : locations) {
    auto& address = map.members[id].address;
    const bool by_name = naming == Naming::hostname && !location.hostname.empty();
    const auto host = naming == Naming::asked ? "" : by_name ? location.hostname : location.ip;
    if (!address) address = endpoint(host, location.port, asked);
  }
  return map;
}

bool ClusterMap::olderThan(const ClusterMap& other) const {
  for (std::size_t slot = 0; slot < other.owner_of_slot.size(); ++slot) {
    const std::uint16_t ours = owner_of_slot[slot];
    const std::uint16_t theirs = other.owner_of_slot[slot];
    const bool same_range =
        slot > 0 && ours == owner_of_slot[slot - 1] && theirs == other.owner_of_slot[slot - 1];
    if (same_range || ours == no_owner || theirs == no_owner) continue;
    if (owners[ours] != other.owners[theirs] &&
        members.at(owners[ours]).epoch < other.members.at(other.owners[theirs]).epoch) {
      return true;
    }
  }
  return false;
}

bool ClusterMap::sharesMemberWith(const ClusterMap& other) const {
  return std::ranges::any_of(
      members, [&](const auto& named) { return other.members.contains(named.first); });
}

std::optional<Address> redirectTarget(std::string_view error, const std::string& asked) {
  const auto words = split(error, ' ');
  const auto colon = words.size() < 3 ? std::string_view::npos : words[2].rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  return endpoint(words[2].substr(0, colon), words[2].substr(colon + 1), asked);
}

}  // namespace lanyard::topology
