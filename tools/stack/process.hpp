#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "stack/files.hpp"
#include "stack/wait.hpp"

namespace lanyard::stack {

struct Surroundings {
  std::string input{};                     ///< All of standard input.
  std::vector<std::string> environment{};  ///< `NAME=value`, on top of this process's own.
};

/// A child process, which the destructor kills. So does the death of this process, however it dies.
/// Use each from one thread at a time. Failures are thrown as std::runtime_error.
class Process {
 public:
  /// The first argument is the program, looked up on PATH. No shell reads the arguments.
  explicit Process(const std::vector<std::string>& arguments,
                   const Surroundings& surroundings = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const noexcept { return pid_; }
  /// A frozen process is still running.
  [[nodiscard]] bool running() noexcept;
  [[nodiscard]] bool frozen() const noexcept { return frozen_; }

  /// Does nothing once the process has ended.
  void signal(int number) noexcept;
  /// SIGKILL. Returns when the process is gone.
  void kill() noexcept;
  /// SIGSTOP. Returns when the process has stopped.
  void freeze() noexcept;
  void thaw() noexcept;
  /// SIGTERM, then `wait`.
  int stop(std::chrono::milliseconds timeout = patience);
  /// The exit code, or 128 plus the signal that ended it. Throws at the timeout.
  int wait(std::chrono::milliseconds timeout = patience);
  /// Polls `ready`, for which an exception means "not yet". Throws if the process ends first.
  void waitUntilReady(const std::function<bool()>& ready);

  /// What it has written so far to standard output, and to standard error.
  [[nodiscard]] std::string output() const;
  [[nodiscard]] std::string errors() const;

  /// Throws a message that ends with the last of what the process wrote.
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  void collect(int wait_options) noexcept;

  std::string program_;
  TempFolder streams_;
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
  bool frozen_ = false;
};

struct Finished {
  int exit_code = 0;
  std::string output;
  std::string errors;
};

/// Runs a command to its end. Kills it and throws at the timeout.
Finished run(const std::vector<std::string>& arguments, const Surroundings& surroundings = {},
             std::chrono::milliseconds timeout = patience);

}  // namespace lanyard::stack
