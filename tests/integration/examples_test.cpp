#include "stack/process.hpp"
#include "support/catch.hpp"
#include "support/servers.hpp"

namespace lanyard::test {
namespace {

std::string outputOf(const std::vector<std::string>& arguments) {
  const auto finished = stack::run(arguments);
  CHECK(finished.errors.empty());
  CHECK(finished.exit_code == 0);
  return finished.output;
}

TEST_CASE("the examples run") {
  const stack::StoreServer server;
  CHECK(outputOf({LANYARD_QUICK_START, server.url()}) ==
        "theme: dark\nrevoked: false\nrevoked: true\n");
  CHECK(outputOf({LANYARD_COROUTINES, server.url()}) == "visits: 10\n");
  CHECK(outputOf({LANYARD_APPLICATION_TEST}).ends_with("ok: an outage is not an empty cart\n"));
}

}  // namespace
}  // namespace lanyard::test
