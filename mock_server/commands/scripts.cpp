#include <array>

#include "commands/table.hpp"

namespace lanyard::mock {
namespace {

std::size_t readKeyCount(const Call& call) {
  const auto count = static_cast<std::size_t>(readInteger(call.words[2]));
  if (count > call.words.size() - 3) throw Refusal("ERR the number of keys is out of range");
  return count;
}

void eval(Call& call) {
  const std::size_t key_count = readKeyCount(call);
  Interpreter& interpreter = call.process.interpreter;
  interpreter.run(interpreter.load(call.words[1]), key_count, call);
}

void evalsha(Call& call) {
  call.process.interpreter.run(call.words[1], readKeyCount(call), call);
}

void script(Call& call) {
  Interpreter& interpreter = call.process.interpreter;
  const std::string subcommand = upperCase(call.words[1]);
  const Words arguments = call.words.subspan(2);
  if (subcommand == "LOAD" && arguments.size() == 1) {
    resp::appendBulk(call.out, interpreter.load(arguments[0]));
  } else if (subcommand == "EXISTS" && !arguments.empty()) {
    resp::appendArray(call.out, arguments.size());
    for (const auto digest : arguments) appendInteger(call.out, interpreter.has(digest));
  } else if (subcommand == "FLUSH") {
    checkFlushMode(arguments);
    interpreter.flush();
    call.out += ok_reply;
  } else {
    refuseSyntax();
  }
}

constexpr auto commands = std::to_array<Command>({
    {"EVAL", 3, any_number, Access::no_script, eval},
    {"EVALSHA", 3, any_number, Access::no_script, evalsha},
    {"SCRIPT", 2, any_number, Access::no_script, script},
});

}  // namespace

std::span<const Command> scriptCommands() {
  return commands;
}

}  // namespace lanyard::mock
