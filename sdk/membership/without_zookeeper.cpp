#include "membership/election.hpp"
#include "membership/zookeeper.hpp"

namespace lanyard {
namespace {

Error notBuilt(const std::string& option = "zookeeper") {
  return {ErrorCode::invalid_option,
          "option " + option + " needs a build of Lanyard with LANYARD_WITH_ZOOKEEPER=ON"};
}

}  // namespace

Result<std::shared_ptr<Membership>> zooKeeperMembership(const Options& /*options*/) {
  return notBuilt();
}

Result<std::unique_ptr<Registration>> zooKeeperRegistration(const Options& /*options*/,
                                                            const Address& /*node*/) {
  return notBuilt();
}

Result<std::unique_ptr<Election>> zooKeeperElection(const Options& /*options*/) {
  return notBuilt("election");
}

}  // namespace lanyard
