#pragma once

#include <vector>

#include "cli/command.hpp"

namespace lanyard::cli {

/// Runs the command that the arguments name, or answers `--help` or `--version`.
Result<Answer> runCommandLine(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace lanyard::cli
