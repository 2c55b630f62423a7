#include "membership/entry.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace lanyard::membership {
namespace {

using Json = nlohmann::json;

Error unusable(std::string reason) {
  return {ErrorCode::protocol, std::move(reason)};
}

Result<Address> addressIn(const Json& instance, bool tls) {
  const std::string port_name = tls ? "sslPort" : "port";
  const auto host = instance.find("address");
  const auto port = instance.find(port_name);
  if (!host->is_string()) return unusable("its address is not a string");
  if (port == instance.end() || !port->is_number()) return unusable("it has no " + port_name);

  std::string text = host->get<std::string>();
  if (text.find(':') != std::string::npos && !text.starts_with('[')) text = '[' + text + ']';
  return Address::parse(text + ':' + port->dump());
}

}  // namespace

Result<std::optional<Address>> readEntry(std::string_view name, std::string_view data, bool tls) {
  const Json instance = Json::parse(data, nullptr, /*allow_exceptions=*/false);
  if (instance.contains("enabled") && instance["enabled"] == false) return {std::nullopt};

  if (instance.contains("address")) {
    const auto address = addressIn(instance, tls);
    if (!address.ok()) return address.error();
    return {*address};
  }
  const auto named = Address::parse(name);
  if (!named.ok()) return unusable("it has no JSON with an address, and is not named host:port");
  return {*named};
}

std::string writeEntry(std::string_view path, const Address& node, bool tls,
                       std::chrono::system_clock::time_point registered) {
  const auto segments = split(path, '/');
  const auto millis = std::chrono::floor<std::chrono::milliseconds>(registered.time_since_epoch());
  Json instance{{"name", segments.at(segments.size() - 2)},
                {"id", segments.back()},
                {"address", node.host},
                {"port", nullptr},
                {"sslPort", nullptr},
                {"payload", nullptr},
                {"registrationTimeUTC", millis.count()},
                {"serviceType", "DYNAMIC"},
                {"uriSpec", nullptr}};
  instance[tls ? "sslPort" : "port"] = node.port;
  return instance.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lanyard::membership
