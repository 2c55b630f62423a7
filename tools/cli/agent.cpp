#include "base/log.hpp"
#include "cli/command.hpp"
#include "cli/stop_signals.hpp"
#include "membership/zookeeper.hpp"
#include "options/ensemble.hpp"
#include "options/validate.hpp"
#include "pool/ping.hpp"

namespace lanyard::cli {
namespace {

/// Pings once, and says how many pings in a row have now failed.
unsigned pingAndCount(const Options& options, const Address& node, unsigned failures) {
  const auto answer = pool::ping(options, node);
  if (answer.ok()) return 0;
  if (failures == 0) log(options.log, LogLevel::warning, "PING failed: " + answer.error().message);
  return std::min(failures + 1, options.failure_limit);
}

Result<Answer> agent(const Invocation& given) {
  const auto node = Address::parse(given.one("--node"), options::default_node_port);
  if (!node.ok()) return node.error();
  const auto advertised =
      given.has("--advertise") ? Address::parse(given.one("--advertise"), node->port) : node;
  if (!advertised.ok()) return advertised.error();
  auto options = given.options();
  if (!options.ok()) return options.error();
  if (const auto valid = validate(*options); !valid.ok()) return valid.error();
  if (!options->log) options->log = standardErrorSink(LogLevel::info);

  const StopSignals stop{SIGINT, SIGTERM};
  const auto registration = zooKeeperRegistration(*options, *advertised);
  if (!registration.ok()) return registration.error();
  unsigned failures = 0;
  bool in_doubt = false;
  do {
    failures = pingAndCount(*options, *node, failures);
    in_doubt = failures > 0 && failures < options->failure_limit;
    if (!in_doubt) (*registration)->setListed(failures == 0);
  } while (!stop.arriveWithin(options->probe_interval / (in_doubt ? 10 : 1)));
  return Answer();
}

}  // namespace

std::vector<Command> agentCommands() {
  return {{"agent",
           "Keep a storage node listed in ZooKeeper for as long as it answers",
           {{"--node", "The node to ping", Times::once, "HOST:PORT"},
            {"--advertise", "The address to list, if clients reach the node at another",
             Times::at_most_once, "HOST:PORT"}},
           agent}};
}

}  // namespace lanyard::cli
