#include <system_error>

#include "cluster/deployment.hpp"
#include "support/certificates.hpp"

namespace lanyard::test {
namespace {

stack::Cluster smallCluster(stack::StoreSettings store) {
  store.engine = GENERATE(from_range(engines()));
  return stack::Cluster({.shards = 2, .copies = 2, .store = std::move(store)});
}

/// Follows both kinds of redirect, and then checks under which host every other node is known.
void checkRouting(stack::Cluster& cluster, const Options& options, const std::string& host) {
  const Client client = connect(options);
  *client.set(theme, "dark");
  const std::size_t target = cluster.primaryOf(journal_slot) == 0 ? 2 : 0;
  auto move = cluster.beginMove(journal_slot, target);
  move.moveKeys({blog_key});
  CHECK(*client.get(theme) == "dark");
  move.finish();
  CHECK(*client.replace(theme, "light"));
  for (std::size_t index = 1; index < cluster.size(); ++index) {
    const Address node{host, cluster.address(index).port};
    CAPTURE(node.toString());
    CHECK(eventually([&] { return statsOf(client, node).state == NodeState::healthy; }));
  }
}

Options throughOneSeed(const stack::Cluster& cluster, const std::string& host) {
  return patient(stack::urlOf({{host, cluster.address(0).port}}));
}

TEST_CASE("a Cluster can name its nodes by host name, or not at all") {
  const std::string preferred = GENERATE("hostname", "unknown-endpoint");
  CAPTURE(preferred);
  auto cluster = smallCluster({.config = {"cluster-announce-hostname announced.test",
                                          "cluster-preferred-endpoint-type " + preferred}});
  Options options = throughOneSeed(cluster, "seed.test");
  options.resolver = [](const std::string&) { return std::vector<std::string>{"127.0.0.1"}; };
  checkRouting(cluster, options, preferred == "hostname" ? "announced.test" : "seed.test");
}

TEST_CASE("a Cluster can name its nodes by IPv6 address") {
  try {
    const stack::Port port;
    std::ignore = stack::Socket::listen({"::1", port.number()});
  } catch (const std::system_error&) {
    WARN("Skipping IPv6: this machine has no ::1.");
    return;
  }
  auto cluster = smallCluster({.config = {"bind 127.0.0.1 ::1", "cluster-announce-ip ::1"}});
  checkRouting(cluster, throughOneSeed(cluster, "::1"), "::1");
}

TEST_CASE("a Cluster can ask for TLS and a password, with a certificate for the URL's name") {
  Authority authority;
  auto cluster = smallCluster(
      {.password = "open sesame", .user = "app", .tls = authority.serverSettings({"localhost"})});
  Options options = throughOneSeed(cluster, "localhost");
  options.tls = true;
  options.tls_ca_file = authority.caFile();
  options.user = "app";
  options.password = "wrong";
  CHECK(codeOf(Client::connect(options)) == ErrorCode::authentication);
  options.password = "open sesame";
  checkRouting(cluster, options, "127.0.0.1");
}

}  // namespace
}  // namespace lanyard::test
