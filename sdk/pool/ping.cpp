#include "pool/ping.hpp"

#include <optional>

#include "pool/engine.hpp"

namespace lanyard::pool {

Result<void> ping(const Options& options, const Address& address) {
  auto tls = io::makeTlsContext(options);
  if (!tls.ok()) return tls.error();

  // An engine with no nodes of its own, lending its loop to one that nothing routes to.
  Options alone = options;
  alone.nodes.clear();
  alone.log = nullptr;
  Engine engine(std::move(alone), *std::move(tls));
  const std::string& name =
      options.tls_server_name.empty() ? address.host : options.tls_server_name;

  std::optional<node::Node> node;
  std::optional<Result<void>> outcome;
  engine.awaitCondition([&](Instant now) {
    if (!node) {
      node.emplace(engine.context(), io::Destination{address, {name}}, engine.dispatcher());
      node->ask({"PING"}, [&](const Result<resp::Frame>& reply) {
        outcome = reply.ok() ? Result<void>() : reply.error();
      });
      engine.context().flush();
    }
    node->watch(now, false);
    if (outcome) node.reset();
    return outcome.has_value();
  });
  return outcome.value_or(closedError());
}

}  // namespace lanyard::pool
