#pragma once

#include <memory>
#include <string>

#include "lanyard/address.hpp"
#include "stack/files.hpp"
#include "stack/port.hpp"
#include "stack/process.hpp"

namespace lanyard::stack {

/// A real server, with a loopback port and a temporary folder that last across its restarts. It is
/// ready when constructed, and killed when destroyed. Failures are thrown as std::runtime_error.
class Server {
 public:
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  virtual ~Server() = default;

  [[nodiscard]] Address address() const { return port_.address(); }
  [[nodiscard]] const TempFolder& folder() const noexcept { return folder_; }
  [[nodiscard]] Process& process() const noexcept { return *process_; }
  /// Neither dead nor frozen.
  [[nodiscard]] bool live() const noexcept { return process_->running() && !process_->frozen(); }

  /// SIGKILL.
  void kill() noexcept { process_->kill(); }
  void freeze() noexcept { process_->freeze(); }
  void thaw() noexcept { process_->thaw(); }

  /// Kills the server if it is running, starts it on the data that it left, and waits until it
  /// is ready.
  void restart() {
    if (process_) kill();
    process_ = launch();
    process_->waitUntilReady([this] { return ready(); });
  }

 protected:
  Server() = default;

 private:
  [[nodiscard]] virtual std::unique_ptr<Process> launch() const = 0;
  /// May throw in place of false.
  [[nodiscard]] virtual bool ready() const = 0;

  Port port_;
  TempFolder folder_;
  std::unique_ptr<Process> process_;
};

}  // namespace lanyard::stack
