#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cli/invocation.hpp"

namespace lanyard::cli {

enum class Exit : std::uint8_t {
  success = 0,
  negative = 1,  ///< Absent, not valid, or a problem found.
  usage = 2,
  failure = 3,
};

struct Answer {
  Exit exit = Exit::success;
  std::string output{};  ///< For standard output, byte for byte.
  std::string remark{};  ///< A line for standard error.
};

enum class Times : std::uint8_t { once, at_most_once, any };

/// An option if its name starts with `--`, and otherwise a positional argument.
struct Parameter {
  std::string name;
  std::string help;
  Times times = Times::once;
  std::string placeholder{};  ///< Stands for an option's value. An option without one is a flag.
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::function<Result<Answer>(const Invocation&)> run;
};

std::vector<Command> recordCommands();
std::vector<Command> revocationCommands();
std::vector<Command> publishingCommands();
std::vector<Command> agentCommands();
std::vector<Command> devCommands();

}  // namespace lanyard::cli
