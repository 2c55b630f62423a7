#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <system_error>

#include "cli/command_line.hpp"

namespace lanyard::cli {
namespace {

std::vector<Command> allCommands() {
  std::vector<Command> commands;
  for (const auto& family : {recordCommands(), revocationCommands(), publishingCommands(),
                             agentCommands(), devCommands()}) {
    commands.insert(commands.end(), family.begin(), family.end());
  }
  return commands;
}

Answer describe(const Error& error) {
  if (error.code == ErrorCode::invalid_option || error.code == ErrorCode::invalid_argument ||
      error.code == ErrorCode::too_large) {
    return {.exit = Exit::usage, .remark = error.message};
  }
  std::string remark = std::string(toString(error.code)) + ": " + error.message;
  if (error.outcome == Outcome::unknown) remark += " (outcome unknown: it may have taken effect)";
  return {.exit = Exit::failure, .remark = remark};
}

int finish(Exit exit, const char* remark) {
  if (*remark != '\0') static_cast<void>(std::fprintf(stderr, "lanyard: %s\n", remark));
  return static_cast<int>(exit);
}

int deliver(const Answer& answer) {
  const std::string& output = answer.output;
  if (std::fwrite(output.data(), 1, output.size(), stdout) != output.size() ||
      std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
  return finish(answer.exit, answer.remark.c_str());
}

}  // namespace
}  // namespace lanyard::cli

int main(int argc, char** argv) {
  using namespace lanyard::cli;
  // A closed pipe is then a failed write, with an exit code and a message like any other.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  try {
    const auto answer = runCommandLine(allCommands(), argc, argv);
    return answer.ok() ? deliver(*answer) : deliver(describe(answer.error()));
  } catch (const std::exception& failure) {
    return finish(Exit::failure, failure.what());
  }
}
