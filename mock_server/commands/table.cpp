#include "commands/table.hpp"

#include <unordered_map>

#include "base/text.hpp"

namespace lanyard::mock {
namespace {

using Table = std::unordered_map<std::string_view, const Command*>;

Table makeTable() {
  Table table;
  for (const auto group : {serverCommands(), keyCommands(), hashCommands(), sortedSetCommands(),
                           streamCommands(), scriptCommands()}) {
    for (const Command& command : group) table[command.name] = &command;
  }
  return table;
}

const Command& findCommand(std::string_view name) {
  static const Table& table = *new Table(makeTable());  // Never destroyed: a Server may be static.
  const auto found = table.find(upperCase(name));
  if (found == table.end()) throw Refusal("ERR unknown command '" + printable(name) + "'");
  return *found->second;
}

void checkAccess(const Call& call, Access access) {
  if (call.caller == Caller::connection) {
    const bool admitted = call.session.authenticated || call.config.password.empty();
    if (!admitted && access != Access::no_auth) throw Refusal("NOAUTH send AUTH first");
  } else if (access == Access::no_script || access == Access::no_auth) {
    throw Refusal("ERR a script may not call this command");
  } else if (access == Access::write && call.caller == Caller::read_only_script) {
    throw Refusal("ERR a script with the no-writes flag may not write");
  }
}

}  // namespace

void execute(Call& call) {
  const std::size_t start = call.out.size();
  try {
    const Command& command = findCommand(call.words[0]);
    const std::size_t count = call.words.size();
    if (count < command.least_words || count > command.most_words) refuseWordCount();
    checkAccess(call, command.access);
    if (call.caller == Caller::connection) call.store.tick();
    command.run(call);
  } catch (const Refusal& refusal) {
    call.out.resize(start);
    appendError(call.out, refusal.what());
  }
}

}  // namespace lanyard::mock
