#include <algorithm>
#include <filesystem>
#include <iostream>

#include "cli/command.hpp"
#include "cli/stop_signals.hpp"
#include "options/spelling.hpp"
#include "stack/cluster.hpp"
#include "stack/directory.hpp"

namespace lanyard::cli {
namespace {

using stack::Engine;

Result<Engine> chooseEngine(const Invocation& given) {
  if (!given.has("--engine")) {
    return stack::findServer(Engine::valkey) ? Engine::valkey : Engine::redis;
  }
  const std::string& name = given.one("--engine");
  for (const Engine engine : {Engine::redis, Engine::valkey}) {
    if (options::canonical(name) == toString(engine)) return engine;
  }
  return badUsage("--engine must be redis or valkey, not " + options::quotedWord(name));
}

void introduce(std::string_view role, const stack::Server& server) {
  std::cerr << role << ' ' << server.address().toString() << ", process " << server.process().pid()
            << '\n';
}

Result<Answer> serve(const std::string& url, const StopSignals& stop) {
  std::cerr << "Ready. Ctrl-C stops the servers and deletes their data.\n";
  if (!(std::cout << url << '\n' << std::flush))
    stack::throwSystemError("write to standard output");
  stop.await();
  return Answer();
}

Result<Answer> serveCluster(Engine engine, const StopSignals& stop) {
  stack::Cluster cluster(engine);
  const auto primaries = cluster.primaries();
  for (std::size_t index = 0; index < cluster.size(); ++index) {
    const bool primary = std::ranges::binary_search(primaries, index);
    introduce(std::string(toString(engine)) + (primary ? " primary" : " replica"),
              cluster.node(index));
  }
#if LANYARD_WITH_ZOOKEEPER
  stack::Directory directory(std::filesystem::read_symlink("/proc/self/exe"));
  directory.add(cluster.addresses());
  introduce("ZooKeeper", directory.zooKeeper());
  return serve(directory.url(), stop);
#else
  return serve(cluster.url(), stop);
#endif
}

Result<Answer> dev(const Invocation& given) {
  const auto engine = chooseEngine(given);
  if (!engine.ok()) return engine.error();
  const StopSignals stop{SIGINT, SIGTERM, SIGHUP};
  if (given.has("--cluster")) return serveCluster(*engine, stop);
  const stack::StoreServer server(*engine);
  introduce(toString(*engine), server);
  return serve(server.url(), stop);
}

}  // namespace

std::vector<Command> devCommands() {
  return {{"dev",
           "Run a throw-away store on this machine, and print its URL",
           {{"--cluster", "3 shards of 3 copies, listed in ZooKeeper, in place of one node",
             Times::at_most_once},
            {"--engine", "redis or valkey. Default: Valkey if it is installed", Times::at_most_once,
             "ENGINE"}},
           dev}};
}

}  // namespace lanyard::cli
