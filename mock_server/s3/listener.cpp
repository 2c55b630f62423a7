#include "s3/listener.hpp"

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/beast/http/string_body.hpp>
#include <thread>

#include "base/thread.hpp"
#include "nodes/sockets.hpp"
#include "options/spelling.hpp"

namespace lanyard::mock::s3 {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::uint64_t largest_body = std::uint64_t{1} << 30U;
constexpr std::uint32_t largest_head = 32'768;
constexpr std::size_t read_size = 65'536;
constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";

Request translate(http::request<http::string_body> message) {
  Request request{readHead(std::string(message.method_string()), std::string(message.target())),
                  std::move(message.body())};
  for (const auto& field : message) {
    request.head.headers[options::lowerCase(std::string(field.name_string()))] =
        std::string(field.value());
  }
  return request;
}

std::string formatHead(const Reply& reply, std::size_t body_size) {
  const auto reason =
      http::obsolete_reason(http::int_to_status(static_cast<unsigned>(reply.status)));
  std::string head =
      "HTTP/1.1 " + std::to_string(reply.status) + ' ' + std::string(reason) + "\r\n";
  for (const auto& [name, value] : reply.headers) head += name + ": " + value + "\r\n";
  if (reply.status != 204 && reply.status != 304) {
    head += "content-length: " + std::to_string(body_size) + "\r\n";
  }
  return head + "\r\n";
}

/// Lives for as long as a read, a write or a Respond refers to it.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, const Listener::Handler& handler)
      : socket_(std::move(socket)), handler_(handler) {
    closeOnExec(socket_.native_handle());
    error_code ignored;
    socket_.set_option(tcp::no_delay(true), ignored);
    input_.reserve(read_size);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { shutDownAndClose(socket_); }

  void readHeader() {
    parser_.emplace();
    parser_->body_limit(largest_body);
    parser_->header_limit(largest_head);
    http::async_read_header(socket_, input_, *parser_, then(&Connection::invite));
  }

 private:
  /// One type for every completion, which keeps Beast's templates few.
  struct Next {
    void operator()(error_code error, std::size_t /*size*/) const {
      if (!error) ((*connection).*step)();
    }
    std::shared_ptr<Connection> connection;
    void (Connection::*step)();
  };

  Next then(void (Connection::*step)()) { return {shared_from_this(), step}; }

  void write(std::string_view head, std::string_view body, Next next) {
    const std::array<asio::const_buffer, 2> buffers{asio::buffer(head), asio::buffer(body)};
    asio::async_write(socket_, buffers, std::move(next));
  }

  void invite() {
    if (parser_->get().count(http::field::expect) == 0) return readBody();
    write(go_on, {}, then(&Connection::readBody));
  }

  void readBody() { http::async_read(socket_, input_, *parser_, then(&Connection::handle)); }

  void handle() {
    keep_alive_ = parser_->keep_alive();
    handler_(translate(parser_->release()),
             [self = shared_from_this()](std::optional<Reply> reply) {
               asio::post(self->socket_.get_executor(), [self, reply = std::move(reply)] {
                 if (reply) self->send(*reply);
               });
             });
  }

  void send(const Reply& reply) {
    body_ = reply.body;
    const std::string_view body = body_ ? *body_ : std::string_view();
    head_ = formatHead(reply, body.size());
    write(head_, body, then(&Connection::finish));
  }

  void finish() {
    body_.reset();
    if (keep_alive_) readHeader();
  }

  tcp::socket socket_;
  const Listener::Handler& handler_;
  boost::beast::flat_buffer input_;
  std::optional<http::request_parser<http::string_body>> parser_;
  bool keep_alive_ = true;
  std::string head_;
  std::shared_ptr<const std::string> body_;
};

}  // namespace

struct Listener::Loop {
  void accept() {
    acceptor.async_accept([this](error_code error, tcp::socket socket) {
      if (!error) {
        ++accepted;
        std::make_shared<Connection>(std::move(socket), handler)->readHeader();
      }
      accept();
    });
  }

  Handler handler;
  asio::io_context io{1};
  tcp::acceptor acceptor{io};
  std::uint16_t port = 0;
  std::atomic<std::size_t> accepted = 0;
  std::thread thread;
};

Listener::Listener(std::uint16_t port, Handler handler) : loop_(std::make_unique<Loop>()) {
  loop_->handler = std::move(handler);
  try {
    loop_->acceptor = tcp::acceptor(loop_->io, {asio::ip::address_v4::loopback(), port});
  } catch (const boost::system::system_error& error) {
    throwCannotListen(error.code().value(), port);
  }
  closeOnExec(loop_->acceptor.native_handle());
  loop_->port = loop_->acceptor.local_endpoint().port();
  loop_->accept();
  loop_->thread = startThread("lanyard-mock-s3", [this] { loop_->io.run(); });
}

Listener::~Listener() {
  stop();
  shutDownAndClose(loop_->acceptor);
}

void Listener::stop() {
  loop_->io.stop();
  if (loop_->thread.joinable()) loop_->thread.join();
}

std::uint16_t Listener::port() const {
  return loop_->port;
}

std::size_t Listener::accepted() const {
  return loop_->accepted;
}

}  // namespace lanyard::mock::s3
