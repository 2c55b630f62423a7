#include "stack/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>

#include "base/text.hpp"

namespace lanyard::stack {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (auto& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

void addInherited(std::vector<std::string>& variables) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const auto name = inherited.substr(0, inherited.find('=') + 1);
    const auto replaces = [&](const std::string& variable) { return variable.starts_with(name); };
    if (std::ranges::none_of(variables, replaces)) variables.emplace_back(inherited);
  }
}

}  // namespace

pid_t spawn(std::vector<std::string> arguments, std::vector<std::string> variables, Streams streams,
            pid_t group) {
  const std::string& program = arguments.at(0);
  addInherited(variables);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, streams.input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, streams.output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, streams.errors, STDERR_FILENO);
  // A socket that leaked into a server would stay open after its owner closed it.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

  sigset_t signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  pid_t pid = 0;
  const int failure = posix_spawnp(&pid, program.c_str(), &actions, &attributes,
                                   pointersTo(arguments).data(), pointersTo(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    errno = failure;
    throwSystemError("start " + printable(program));
  }
  return pid;
}

Keeper::Keeper(const std::string& last_command, const std::string& argument) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throwSystemError("make a pipe");
  const Descriptor reading_end(ends[0], "make a pipe");
  lifeline_ = Descriptor(ends[1], "make a pipe");
  const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC), "open /dev/null");

  // It moves to the background, out of reach of a test runner that kills a whole process tree.
  const std::string script =
      "trap '' HUP INT TERM; exec 3<&0; (read -r _ <&3; " + last_command + ") &";
  group_ = spawn({"/bin/sh", "-c", script, "lanyard-keeper", argument}, {},
                 {reading_end.get(), nowhere.get(), nowhere.get()}, 0);
  while (::waitpid(group_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace lanyard::stack
