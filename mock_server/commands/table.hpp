#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "commands/call.hpp"
#include "commands/words.hpp"

namespace lanyard::mock {

enum class Access : std::uint8_t {
  read,
  write,
  no_script,  ///< Scripts may not call it.
  no_auth,    ///< The same, and it works before AUTH.
};

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

struct Command {
  std::string_view name;
  std::size_t least_words;  ///< With the name.
  std::size_t most_words;
  Access access;
  void (*run)(Call&);
};

std::span<const Command> serverCommands();
std::span<const Command> keyCommands();
std::span<const Command> hashCommands();
std::span<const Command> sortedSetCommands();
std::span<const Command> streamCommands();
std::span<const Command> scriptCommands();

/// Appends one reply to `call.out`, or else sets `call.blocked`. There must be at least one word.
void execute(Call& call);

}  // namespace lanyard::mock
