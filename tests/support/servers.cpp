#include "support/servers.hpp"

#include <cstdlib>
#include <iostream>
#include <stdexcept>

namespace lanyard::test {
namespace {

using stack::Engine;

/// For a program that scripts/setup takes from conda-forge.
bool have(const std::string& name, const std::string& program) {
  if (stack::findProgram(program)) return true;
  const char* const ci = std::getenv("CI");
  if ((ci != nullptr && std::string_view(ci) == "true") || stack::findProgram("micromamba")) {
    throw std::runtime_error(program + " is not on PATH: run scripts/setup test");
  }
  std::cout << "Skipping " << name << ": " << program << " is not on PATH.\n";
  return false;
}

}  // namespace

std::vector<Engine> engines() {
  if (std::getenv("LANYARD_ONE_ENGINE") != nullptr) return {Engine::redis};
  static const bool valkey = have("Valkey", "valkey-server");
  if (valkey) return {Engine::redis, Engine::valkey};
  return {Engine::redis};
}

bool haveMinio() {
  static const bool found = have("MinIO", "minio");
  return found;
}

}  // namespace lanyard::test
