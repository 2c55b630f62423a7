#include "chunks/window.hpp"

#include <array>
#include <ctime>

namespace lanyard::chunks {
namespace {

constexpr const char* name_format = "%Y%m%dT%H%MZ.chunk";

}  // namespace

std::string chunkName(Stamp window) {
  const std::time_t seconds =
      std::chrono::floor<std::chrono::seconds>(window.time()).time_since_epoch().count();
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 32> name{};
  return {name.data(), std::strftime(name.data(), name.size(), name_format, &parts)};
}

std::optional<Stamp> windowNamed(std::string_view name) {
  std::tm parts{};
  if (strptime(std::string(name).c_str(), name_format, &parts) == nullptr) return std::nullopt;
  const Stamp window = windowOf(std::chrono::sys_seconds(std::chrono::seconds(timegm(&parts))));
  if (window < Stamp() || chunkName(window) != name) return std::nullopt;
  return window;
}

}  // namespace lanyard::chunks
