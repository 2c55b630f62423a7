#include <csignal>
#include <filesystem>

#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/clients.hpp"

namespace lanyard::test {
namespace {

/// `lanyard dev`, ready, with a folder of its own for temporary files.
struct Dev {
  explicit Dev(const stack::Command& arguments)
      : process(arguments, {.environment = {"TMPDIR=" + folder.path().string()}}) {
    process.waitUntilReady([this] { return process.output().ends_with('\n'); });
    url = trim(process.output());
    const std::string listing = process.errors();
    for (const auto line : split(listing, '\n')) {
      if (const auto pid = parseNumber<pid_t>(split(line, ' ').back())) servers.push_back(*pid);
    }
  }

  void endsCleanlyOn(int signal) {
    process.signal(signal);
    CHECK(process.wait() == 0);
    for (const pid_t server : servers) {
      CHECK_FALSE(std::filesystem::exists("/proc/" + std::to_string(server)));
    }
    CHECK(eventually([this] { return std::filesystem::is_empty(folder.path()); }));
  }

  stack::TempFolder folder;
  stack::Process process;
  std::string url;
  std::vector<pid_t> servers;
};

const Key theme{"alice", "blog", "theme"};

TEST_CASE("lanyard dev serves one node until it is told to stop") {
  Dev dev({LANYARD_PROGRAM, "dev"});
  CHECK(dev.servers.size() == 1);
  CHECK(connect(dev.url).set(theme, "dark").ok());
  dev.endsCleanlyOn(GENERATE(SIGINT, SIGTERM, SIGHUP));
}

TEST_CASE("lanyard dev --cluster serves nine nodes, and outlives one") {
  const std::string engine(toString(GENERATE(from_range(engines()))));
  Dev dev({LANYARD_PROGRAM, "dev", "--cluster", "--engine", engine});
  CHECK(dev.url.starts_with(LANYARD_WITH_ZOOKEEPER ? "zk://" : "redis://"));
  REQUIRE(dev.servers.size() == 9 + LANYARD_WITH_ZOOKEEPER);

  const Client client = connect(dev.url + "?timeout=30s");
  const auto nodes = client.stats().nodes;
  CHECK(std::ranges::count(nodes, NodeRole::primary, &NodeStats::role) == 3);
  CHECK(std::ranges::count(nodes, NodeRole::replica, &NodeStats::role) == 6);
  CHECK(contains(stack::Shell(nodes[0].address).call({"INFO"}).text(), engine + "-server"));
  *client.set(theme, "dark");
  REQUIRE(::kill(dev.servers[0], SIGKILL) == 0);
  CHECK(*client.replace(theme, "light"));
  dev.endsCleanlyOn(SIGINT);
}

TEST_CASE("lanyard dev says what is missing or misspelt") {
  const stack::TempFolder programs;
  const auto fails = [&](const stack::Command& arguments, int exit_code, const char* cause) {
    const auto finished =
        stack::run(arguments, {.environment = {"PATH=" + programs.path().string()}});
    CAPTURE(finished.errors);
    CHECK(finished.exit_code == exit_code);
    CHECK(contains(finished.errors, cause));
    CHECK(finished.output.empty());
  };
  fails({LANYARD_PROGRAM, "dev"}, 3, "redis-server is not on PATH: install");
  fails({LANYARD_PROGRAM, "dev", "--cluster", "--engine", "Valkey"}, 3, "package valkey-server");
  fails({LANYARD_PROGRAM, "dev", "--engine", "memcached"}, 2, "must be redis or valkey");
#if LANYARD_WITH_ZOOKEEPER
  for (const char* program : {"redis-server", "sh", "rm"}) {
    std::filesystem::create_symlink(stack::findProgram(program).value(), programs.file(program));
  }
  fails({LANYARD_PROGRAM, "dev", "--cluster"}, 3, "install the package zookeeper");
#endif
}

}  // namespace
}  // namespace lanyard::test
