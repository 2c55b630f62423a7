#define CATCH_CONFIG_RUNNER
#include <cstdlib>
#include <string>

#include "support/catch.hpp"

int main(int argc, char** argv) {
  // So that the servers that scripts/setup installed are found however the tests are started.
  const char* const path = std::getenv("PATH");
  ::setenv("PATH", (std::string(path != nullptr ? path : "") + ":" LANYARD_DEPS_BIN).c_str(), 1);
  return Catch::Session().run(argc, argv);
}
