#include "cluster/outage.hpp"

namespace lanyard::test {
namespace {

TEST_CASE("no caller notices that Sentinel replaces a primary, or that the old one comes back") {
  checkPrimaryOutage(Elector::sentinels);
}

}  // namespace
}  // namespace lanyard::test
