#include "support/servers.hpp"

#include <cstdlib>
#include <iostream>
#include <stdexcept>

namespace lanyard::test {
namespace {

using stack::Engine;

std::vector<Engine> findEngines() {
  if (stack::findServer(Engine::valkey)) return {Engine::redis, Engine::valkey};
  const char* const ci = std::getenv("CI");
  if ((ci != nullptr && std::string_view(ci) == "true") || stack::findProgram("micromamba")) {
    throw std::runtime_error("valkey-server is not on PATH: run scripts/setup test");
  }
  std::cout << "Skipping Valkey: valkey-server is not on PATH.\n";
  return {Engine::redis};
}

}  // namespace

std::vector<Engine> engines() {
  static const auto found = findEngines();
  return found;
}

}  // namespace lanyard::test
