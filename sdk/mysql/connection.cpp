#include "mysql/connection.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <condition_variable>
#include <system_error>
#include <utility>

#include "base/thread.hpp"

namespace lanyard::mysql {

using namespace std::chrono_literals;

/// What a Connection shares with its thread, which may outlive it.
class Connection::Line {
 public:
  /// The whole life of the thread.
  void serve(const Target& target) {
    try {
      Connector connector;
      answer(connector.connect(target, [this](int socket) { return watch(socket); }));
      while (const auto sql = nextRequest()) answer(connector.execute(*sql));
    } catch (const std::exception& thrown) {
      answer({{}, outOfResources(thrown)});
    }
    const std::lock_guard lock(mutex_);
    if (socket_ >= 0) ::close(std::exchange(socket_, -1));
    ended_ = true;
    changed_.notify_all();
  }

  void request(std::string sql) {
    const std::lock_guard lock(mutex_);
    request_ = std::move(sql);
    busy_ = true;
    changed_.notify_all();
  }

  Reply await(const Patience& patience) {
    for (;;) {
      const Instant until = patience();
      const bool last_look = until <= Clock::now();
      std::unique_lock lock(mutex_);
      changed_.wait_until(lock, until, [this] { return reply_ || abandoned_; });
      if (abandoned_) return {{}, closedJournal()};
      if (reply_) return *std::exchange(reply_, std::nullopt);
      if (last_look) return {{}, silence()};
    }
  }

  bool hungUp() {
    const std::lock_guard lock(mutex_);
    pollfd watched{socket_, POLLRDHUP, 0};
    return abandoned_ || ended_ || ::poll(&watched, 1, 0) > 0;
  }

  /// An idle connection is left to say goodbye, or the server would log it as aborted.
  void abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    if (busy_ && socket_ >= 0) ::shutdown(socket_, SHUT_RDWR);
    changed_.notify_all();
  }

  /// Without a socket the thread may be in a name lookup, which nothing can interrupt.
  bool endsSoon() {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, socket_ >= 0 ? 1000ms : 20ms, [this] { return ended_; });
  }

 private:
  /// Keeps a duplicate, because the connector closes its own descriptor when it likes, and the
  /// number could then be another file's.
  bool watch(int socket) {
    const std::lock_guard lock(mutex_);
    if (socket_ >= 0) ::close(socket_);
    socket_ = ::fcntl(socket, F_DUPFD_CLOEXEC, 0);
    return socket_ >= 0 && !abandoned_;
  }

  void answer(Reply reply) {
    const std::lock_guard lock(mutex_);
    reply_ = std::move(reply);
    busy_ = false;
    changed_.notify_all();
  }

  std::optional<std::string> nextRequest() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return request_ || abandoned_; });
    return abandoned_ ? std::nullopt : std::exchange(request_, std::nullopt);
  }

  std::mutex mutex_;  // Guards the members below.
  std::condition_variable changed_;
  std::optional<std::string> request_;
  std::optional<Reply> reply_;
  int socket_ = -1;
  bool busy_ = true;
  bool abandoned_ = false;
  bool ended_ = false;
};

bool Connection::usable() const {
  return line_ && !line_->hungUp();
}

std::optional<Failure> Connection::open(const Patience& patience) {
  drop();
  try {
    const std::lock_guard lock(mutex_);
    if (interrupted_) return closedJournal();
    auto line = std::make_shared<Line>();
    thread_ = startThread("lanyard-mysql", [line, target = target_] { line->serve(target); });
    line_ = std::move(line);
  } catch (const std::system_error& thrown) {
    return outOfResources(thrown);
  }
  return line_->await(patience).failure;
}

Reply Connection::execute(std::string sql, const Patience& patience) {
  line_->request(std::move(sql));
  return line_->await(patience);
}

void Connection::drop() {
  if (!line_) return;
  line_->abandon();
  if (line_->endsSoon()) {
    thread_.join();
  } else {
    thread_.detach();
  }
  const std::lock_guard lock(mutex_);
  line_.reset();
}

void Connection::interrupt() {
  const std::lock_guard lock(mutex_);
  interrupted_ = true;
  if (line_) line_->abandon();
}

}  // namespace lanyard::mysql
