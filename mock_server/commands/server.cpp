#include <algorithm>
#include <array>

#include "base/random.hpp"
#include "commands/table.hpp"

namespace lanyard::mock {
namespace {

void auth(Call& call) {
  const Config& config = call.config;
  const bool names_user = call.words.size() == 3;
  if (!names_user && config.password.empty()) throw Refusal("ERR no password is configured");
  const std::string_view user = names_user ? call.words[1] : "default";
  const bool right_user = config.user.empty() ? user == "default" : user == config.user;
  const bool right_password = config.password.empty() || call.words.back() == config.password;
  if (!right_user || !right_password) throw Refusal("WRONGPASS wrong user or password");
  call.session.authenticated = true;
  call.out += ok_reply;
}

void select(Call& call) {
  const auto index = static_cast<std::size_t>(readInteger(call.words[1]));
  if (index >= database_count) throw Refusal("ERR there is no such database");
  call.session.database = index;
  call.out += ok_reply;
}

void echo(Call& call) {
  resp::appendBulk(call.out, call.words[1]);
}

void ping(Call& call) {
  if (call.words.size() == 2) return echo(call);
  appendStatus(call.out, "PONG");
}

void quit(Call& call) {
  call.session.quit = true;
  call.out += ok_reply;
}

void client(Call& call) {
  if (upperCase(call.words[1]) != "SETNAME") throw Refusal("ERR unknown CLIENT subcommand");
  if (call.words.size() != 3) refuseWordCount();
  if (!std::ranges::all_of(call.words[2], [](char byte) { return byte > ' ' && byte <= '~'; })) {
    throw Refusal("ERR a client's name must be printable and have no spaces");
  }
  call.out += ok_reply;
}

void info(Call& call) {
  std::vector<std::string> wanted;
  for (const auto word : call.words.subspan(1)) wanted.push_back(upperCase(word));
  const auto asked = [&](std::string_view name) { return std::ranges::count(wanted, name) > 0; };
  const bool all = wanted.empty() || asked("ALL") || asked("DEFAULT") || asked("EVERYTHING");

  std::string text;
  const auto section = [&](const std::string& name, std::initializer_list<std::string> lines) {
    if (!all && !asked(upperCase(name))) return;
    text += (text.empty() ? "# " : "\r\n# ") + name + "\r\n";
    for (const auto& line : lines) text += line + "\r\n";
  };
  const bool evicting = call.config.evicting;
  section("Server",
          {"redis_version:7.0.15", "redis_mode:standalone", "run_id:" + call.process.run_id,
           "server_time_usec:" + std::to_string(call.store.now().count())});
  section("Memory", {evicting ? "maxmemory:1073741824" : "maxmemory:0",
                     evicting ? "maxmemory_policy:allkeys-lru" : "maxmemory_policy:noeviction"});
  section("Persistence",
          {"loading:0", call.config.append_only ? "aof_enabled:1" : "aof_enabled:0"});
  section("Replication", {"role:master", "connected_slaves:0"});
  section("Cluster", {"cluster_enabled:0"});
  resp::appendBulk(call.out, text);
}

void role(Call& call) {
  resp::appendArray(call.out, 3);
  resp::appendBulk(call.out, "master");
  appendInteger(call.out, 0);
  resp::appendArray(call.out, 0);
}

void time(Call& call) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(call.store.now());
  resp::appendArray(call.out, 2);
  resp::appendNumber(call.out, seconds.count());
  resp::appendNumber(call.out, (call.store.now() - seconds).count());
}

/// There are no replicas, so asking for any runs into the timeout.
void wait(Call& call) {
  constexpr std::string_view no_replicas = ":0\r\n";
  const std::int64_t replicas = readInteger(call.words[1]);
  const auto timeout = readTimeout(call.words[2]);
  if (replicas > 0) {
    call.blocked = Blocked{{call.words.begin(), call.words.end()}, timeout, no_replicas};
  } else {
    call.out += no_replicas;
  }
}

void dbsize(Call& call) {
  appendInteger(call.out, call.keys().entries().size());
}

void flushall(Call& call) {
  checkFlushMode(call.words.subspan(1));
  call.store.replace({});
  call.out += ok_reply;
}

constexpr auto commands = std::to_array<Command>({
    {"AUTH", 2, 3, Access::no_auth, auth},
    {"CLIENT", 2, any_number, Access::no_script, client},
    {"DBSIZE", 1, 1, Access::read, dbsize},
    {"ECHO", 2, 2, Access::read, echo},
    {"FLUSHALL", 1, 2, Access::write, flushall},
    {"INFO", 1, any_number, Access::read, info},
    {"PING", 1, 2, Access::read, ping},
    {"QUIT", 1, any_number, Access::no_auth, quit},
    {"ROLE", 1, 1, Access::no_script, role},
    {"SELECT", 2, 2, Access::read, select},
    {"TIME", 1, 1, Access::read, time},
    {"WAIT", 3, 3, Access::no_script, wait},
});

}  // namespace

Process::Process() : run_id(sha1Hex(randomId(32))) {}

std::span<const Command> serverCommands() {
  return commands;
}

}  // namespace lanyard::mock
