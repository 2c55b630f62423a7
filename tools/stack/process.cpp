#include "stack/process.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <stdexcept>

#include "base/text.hpp"
#include "stack/spawn.hpp"

namespace lanyard::stack {
namespace {

/// Every child joins this group, whose keeper kills it and nothing else.
pid_t keptGroup() {
  static const Keeper keeper("kill -s KILL -- -$$", "");
  return keeper.group();
}

Descriptor openFile(const std::string& path, int flags) {
  return {::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR), "open a child's stream"};
}

std::string tail(const std::string& text) {
  constexpr std::size_t length = 2000;
  return text.substr(text.size() - std::min(text.size(), length));
}

}  // namespace

Process::Process(const std::vector<std::string>& arguments, const Surroundings& surroundings)
    : program_(arguments.at(0)) {
  const auto in = openFile(streams_.write("input", surroundings.input), O_RDONLY);
  const auto out = openFile(streams_.file("output"), O_WRONLY | O_CREAT);
  const auto err = openFile(streams_.file("errors"), O_WRONLY | O_CREAT);
  pid_ = spawn(arguments, surroundings.environment, {in.get(), out.get(), err.get()}, keptGroup());
}

Process::~Process() {
  kill();
}

void Process::collect(int wait_options) noexcept {
  if (exit_code_) return;
  int status = 0;
  pid_t changed = 0;
  do {
    changed = ::waitpid(pid_, &status, wait_options);
  } while (changed < 0 && errno == EINTR);
  if (changed == 0) return;

  frozen_ = WIFSTOPPED(status);
  if (changed < 0) {
    exit_code_ = -1;  // In the child of a fork: the process belongs to the parent.
  } else if (!frozen_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
}

bool Process::running() noexcept {
  collect(WNOHANG);
  return !exit_code_;
}

void Process::signal(int number) noexcept {
  // Until it is collected, its id cannot pass to another process.
  if (running()) ::kill(pid_, number);
}

void Process::kill() noexcept {
  signal(SIGKILL);
  collect(0);
}

void Process::freeze() noexcept {
  if (frozen_) return;
  signal(SIGSTOP);
  collect(WUNTRACED);
}

void Process::thaw() noexcept {
  signal(SIGCONT);
  frozen_ = false;
}

int Process::stop(std::chrono::milliseconds timeout) {
  signal(SIGTERM);
  thaw();
  return wait(timeout);
}

int Process::wait(std::chrono::milliseconds timeout) {
  if (!waitUntil([this] { return !running(); }, timeout)) {
    fail("is still running after " + std::to_string(timeout.count()) + " ms");
  }
  return exit_code_.value_or(-1);
}

void Process::waitUntilReady(const std::function<bool()>& ready) {
  std::string last_failure;
  const auto check = [&] {
    if (!running()) fail("ended with code " + std::to_string(wait()) + " before it was ready");
    try {
      return ready();
    } catch (const std::runtime_error& failure) {
      last_failure = std::string(" (") + failure.what() + ")";
      return false;
    }
  };
  if (!waitUntil(check)) fail("did not become ready" + last_failure);
}

std::string Process::output() const {
  return readFile(streams_.file("output"));
}

std::string Process::errors() const {
  return readFile(streams_.file("errors"));
}

void Process::fail(const std::string& problem) const {
  throw std::runtime_error(printable(program_) + " " + problem + ". Its last output:\n" +
                           tail(output()) + tail(errors()));
}

Finished run(const std::vector<std::string>& arguments, const Surroundings& surroundings,
             std::chrono::milliseconds timeout) {
  Process process(arguments, surroundings);
  const int exit_code = process.wait(timeout);
  return {exit_code, process.output(), process.errors()};
}

}  // namespace lanyard::stack
