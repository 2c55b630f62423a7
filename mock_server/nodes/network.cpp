#include "nodes/network.hpp"

#include <sys/socket.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <future>
#include <set>
#include <thread>

#include "base/thread.hpp"
#include "nodes/conversation.hpp"
#include "nodes/sockets.hpp"

namespace lanyard::mock {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::milliseconds sweep_interval(100);

class Connection;
using Connections = std::set<std::shared_ptr<Connection>>;

/// What the connections of all nodes share.
struct Hub {
  explicit Hub(Backend& served) : backend(served) {}

  /// Retries the blocked requests, if the store has changed in a way that they may wait for.
  void wakeReaders();

  Backend& backend;
  asio::io_context io{1};
  Connections blocked;
  std::uint64_t last_connection_id = 0;
};

/// What the connections of one node share.
struct Port {
  Hub& hub;
  std::size_t node;
  bool frozen = false;
  Connections connections{};
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Port& port, tcp::socket socket)
      : port_(port),
        socket_(std::move(socket)),
        timer_(port.hub.io),
        conversation_(port.hub.backend, port.node, ++port.hub.last_connection_id) {
    closeOnExec(socket_.native_handle());
    error_code ignored;
    socket_.set_option(tcp::no_delay(true), ignored);
  }

  /// Does whatever can be done now, and arranges to be called when there is more.
  void advance() {
    if (port_.frozen || !socket_.is_open()) return;
    const auto now = std::chrono::steady_clock::now();
    conversation_.advance(now);
    if (sending_.empty()) write(conversation_.takeOutput(now));
    if (sending_.empty() && (peer_closed_ || conversation_.finished())) return close();
    if (!reading_ && !peer_closed_ && conversation_.wantsInput()) read();
    if (const auto time = conversation_.wakeTime(now)) wakeAt(*time);
    if (conversation_.blocked()) port_.hub.blocked.insert(shared_from_this());
  }

  void close() {
    const auto self = shared_from_this();
    shutDownAndClose(socket_);
    timer_.cancel();
    port_.hub.blocked.erase(self);
    port_.connections.erase(self);
  }

 private:
  void resume() {
    advance();
    port_.hub.wakeReaders();
  }

  void read() {
    reading_ = true;
    socket_.async_read_some(asio::buffer(received_),
                            [this, self = shared_from_this()](error_code error, std::size_t size) {
                              reading_ = false;
                              peer_closed_ = error.failed();
                              conversation_.receive({received_.data(), size});
                              resume();
                            });
  }

  /// A failure is left for `read` to find, after the requests that were sent before it.
  void write(std::string bytes) {
    if (bytes.empty()) return;
    sending_ = std::move(bytes);
    asio::async_write(socket_, asio::buffer(sending_),
                      [this, self = shared_from_this()](error_code, std::size_t) {
                        sending_.clear();
                        resume();
                      });
  }

  void wakeAt(Conversation::Time time) {
    timer_.expires_at(time);
    timer_.async_wait([self = shared_from_this()](error_code error) {
      if (!error) self->resume();
    });
  }

  Port& port_;
  tcp::socket socket_;
  asio::steady_timer timer_;
  Conversation conversation_;
  std::array<char, 65'536> received_{};
  std::string sending_;
  bool reading_ = false;
  bool peer_closed_ = false;
};

void Hub::wakeReaders() {
  while (backend.store.takeSignal()) {
    for (const auto& connection : std::exchange(blocked, {})) connection->advance();
  }
}

class Listener {
 public:
  Listener(Hub& hub, std::size_t node, std::uint16_t port)
      : port_{hub, node}, reservation_(hub.io), acceptor_(hub.io) {
    open(reservation_);
    reservation_.bind({asio::ip::address_v4::loopback(), port});
    // Shared only after binding, so that a port in use by another mock is an error.
    reservation_.set_option(tcp::acceptor::reuse_address(false));
    sharePort(reservation_);
    listen();
  }

  [[nodiscard]] Address address() const {
    return {"127.0.0.1", reservation_.local_endpoint().port()};
  }

  void listen() {
    if (acceptor_.is_open()) return;
    tcp::acceptor acceptor(port_.hub.io);
    open(acceptor);
    sharePort(acceptor);
    acceptor.bind(reservation_.local_endpoint());
    acceptor.listen();
    acceptor.non_blocking(true);
    acceptor_ = std::move(acceptor);
    awaitConnection();
  }

  void stopListening() {
    acceptWaiting();
    shutDownAndClose(acceptor_);
  }

  void setFrozen(bool frozen) {
    port_.frozen = frozen;
    for (const auto& connection : connections()) connection->advance();
  }

  void disconnect() {
    for (const auto& connection : connections()) connection->close();
  }

  /// With those that a client already sees as established.
  Connections connections() {
    acceptWaiting();
    return port_.connections;
  }

 private:
  static void open(tcp::acceptor& socket) {
    socket.open(tcp::v4());
    closeOnExec(socket.native_handle());
    socket.set_option(tcp::acceptor::reuse_address(true));
  }

  static void sharePort(tcp::acceptor& socket) {
    const int on = 1;
    setsockopt(socket.native_handle(), SOL_SOCKET, SO_REUSEPORT, &on, sizeof on);
  }

  void awaitConnection() {
    acceptor_.async_wait(tcp::acceptor::wait_read, [this](error_code error) {
      if (error || !acceptor_.is_open()) return;
      acceptWaiting();
      awaitConnection();
    });
  }

  void acceptWaiting() {
    while (acceptor_.is_open()) {
      error_code error;
      tcp::socket socket = acceptor_.accept(error);
      if (error) return;
      const auto connection = std::make_shared<Connection>(port_, std::move(socket));
      port_.connections.insert(connection);
      connection->advance();
    }
  }

  Port port_;
  tcp::acceptor reservation_;  // Never listens. It keeps the port while the acceptor is closed.
  tcp::acceptor acceptor_;
};

}  // namespace

struct Network::Loop {
  explicit Loop(Backend& backend) : hub(backend) {}

  /// Frees expired keys while no requests come.
  void sweep() {
    hub.backend.store.tick();
    sweeper.expires_after(sweep_interval);
    sweeper.async_wait([this](error_code) { sweep(); });
  }

  Listener& listener(std::size_t node) {
    if (node < listeners.size()) return listeners[node];
    throw std::out_of_range("there is no node " + std::to_string(node));
  }

  Hub hub;
  std::deque<Listener> listeners;
  asio::steady_timer sweeper{hub.io};
  std::thread thread;
};

Network::Network(Backend& backend) : loop_(std::make_unique<Loop>(backend)) {
  loop_->sweep();
  loop_->thread = startThread("lanyard-mock", [this] { loop_->hub.io.run(); });
}

Network::~Network() {
  loop_->hub.io.stop();
  loop_->thread.join();
  for (Listener& listener : loop_->listeners) {
    listener.stopListening();
    listener.disconnect();
  }
}

void Network::run(const std::function<void()>& task) {
  std::exception_ptr failure;
  std::promise<void> done;
  const auto finished = done.get_future();
  asio::post(loop_->hub.io, [&, done = std::move(done)]() mutable {
    try {
      task();
    } catch (...) {
      failure = std::current_exception();
    }
    loop_->hub.wakeReaders();
    done.set_value();
  });
  finished.wait();
  if (failure) std::rethrow_exception(failure);
}

void Network::addNode(std::uint16_t port) {
  try {
    loop_->listeners.emplace_back(loop_->hub, loop_->listeners.size(), port);
  } catch (const boost::system::system_error& error) {
    throwCannotListen(error.code().value(), port);
  }
}

Address Network::address(std::size_t node) const {
  return loop_->listener(node).address();
}

void Network::setListening(std::size_t node, bool listening) {
  if (listening) return loop_->listener(node).listen();
  loop_->listener(node).stopListening();
}

void Network::setFrozen(std::size_t node, bool frozen) {
  loop_->listener(node).setFrozen(frozen);
}

void Network::disconnect(std::size_t node) {
  loop_->listener(node).disconnect();
}

std::size_t Network::connections(std::size_t node) {
  return loop_->listener(node).connections().size();
}

}  // namespace lanyard::mock
