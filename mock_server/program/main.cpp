#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <csignal>
#include <iostream>
#include <system_error>

#include "controls.hpp"
#include "lanyard/mock.hpp"

namespace {

using namespace lanyard::mock;

constexpr int exit_usage = 2;
constexpr int exit_failure = 3;
constexpr std::size_t longest_line = 65'536;

/// A descriptor that becomes readable on SIGINT or SIGTERM.
int watchStopSignals() {
  // Neither a reader that has gone nor a start in the background of a terminal may stop the nodes.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGTTIN, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const int descriptor = signalfd(-1, &signals, SFD_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "signalfd");
  return descriptor;
}

/// Answers each line that the next bytes of standard input complete. False at its end.
bool answerInput(Controls& controls, std::string& line) {
  std::array<char, 4096> buffer{};
  const ssize_t size = read(STDIN_FILENO, buffer.data(), buffer.size());
  const std::string_view bytes =
      size > 0 ? std::string_view(buffer.data(), static_cast<std::size_t>(size)) : "\n";
  for (const char byte : bytes) {
    if (byte == '\n') {
      const bool too_long = line.size() > longest_line;
      std::cout << (too_long ? "error: the line is too long\n" : controls.answer(line))
                << std::flush;
      line.clear();
    } else if (line.size() <= longest_line) {
      line += byte;
    }
  }
  return size > 0;
}

void serve(const Config& config, const std::optional<S3Config>& s3_config) {
  const int input = fcntl(STDIN_FILENO, F_GETFD) < 0 ? -1 : STDIN_FILENO;
  std::array<pollfd, 2> watched{{{watchStopSignals(), POLLIN, 0}, {input, POLLIN, 0}}};
  auto& [stop, lines] = watched;
  Server server(config);
  const auto s3 = s3_config ? std::make_unique<S3Server>(*s3_config) : nullptr;
  Controls controls(server, s3.get());
  std::cout << server.url() << '\n' << (s3 ? s3->url() + '\n' : "") << std::flush;
  std::string line;
  while (stop.revents == 0) {
    if (poll(watched.data(), watched.size(), -1) < 0) continue;
    if (lines.revents != 0 && !answerInput(controls, line)) lines.fd = -1;
  }
}

}  // namespace

int main(int argc, char** argv) {
  Config config;
  CLI::App app("Runs mock storage nodes on 127.0.0.1 and prints their URL.", "lanyard-mock");
  app.add_option("--nodes", config.nodes, "How many nodes (default: 1)");
  app.add_option("--port", config.first_port, "The first node's port (default: free ports)");
  app.add_option("--user", config.user, "The user that clients must name");
  app.add_option("--password", config.password, "The password that clients must send");
  S3Config s3_config;
  bool with_s3 = false;
  app.add_flag("--s3", with_s3, "Also run an S3 endpoint, with the keys mock-key and mock-secret");
  app.add_option("--s3-port", s3_config.port, "Its port (default: a free one)")->needs("--s3");
  app.footer(
      "Reads controls from standard input, one a line: kill 1, revive 1, advance 13h, ...\n"
      "Stops on SIGINT or SIGTERM.");
  try {
    app.parse(argc, argv);
    serve(config, with_s3 ? std::optional(s3_config) : std::nullopt);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_usage;
  } catch (const std::exception& error) {
    std::cerr << "lanyard-mock: " << error.what() << '\n';
    return dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? exit_usage
                                                                         : exit_failure;
  }
}
