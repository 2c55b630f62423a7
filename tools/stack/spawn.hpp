#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "stack/descriptor.hpp"

namespace lanyard::stack {

struct Streams {
  int input;
  int output;
  int errors;
};

/// Starts a program with default signal handling and no descriptor but the three streams, in the
/// process group `group`, or in a new one if that is 0. `variables` are `NAME=value`.
pid_t spawn(std::vector<std::string> arguments, std::vector<std::string> variables, Streams streams,
            pid_t group);

/// A shell that outlives this process to clean up after it, even after `kill -9`. It waits for the
/// end of a pipe that only this process writes to. PR_SET_PDEATHSIG would not do: it fires when the
/// spawning thread ends, and removes no files.
class Keeper {
 public:
  /// `last_command` sees `argument` as "$1".
  Keeper(const std::string& last_command, const std::string& argument);

  /// The id of the keeper's own process group.
  [[nodiscard]] pid_t group() const noexcept { return group_; }

 private:
  Descriptor lifeline_;
  pid_t group_ = 0;
};

}  // namespace lanyard::stack
