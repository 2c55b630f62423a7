#include "io/stream.hpp"

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <optional>
#include <utility>

namespace lanyard::io {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using TcpSocket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

constexpr std::size_t read_buffer_bytes = std::size_t{64} << 10U;
constexpr std::size_t largest_kept_buffer = std::size_t{1} << 20U;

}  // namespace

/// Outlives its Stream for as long as Asio holds one of its handlers.
class Stream::Socket : public std::enable_shared_from_this<Socket> {
 public:
  Socket(Network& network, Destination destination, Listener& listener)
      : tcp_(network.reactor.context().get_executor()),
        tls_context_(network.tls),
        destination_(std::move(destination)),
        listener_(&listener) {}

  void connectTo(Resolver::Addresses addresses) {
    untried_ = std::move(addresses);
    asio::post(tcp_.get_executor(),
               whileOpen([this] { connectNext(asio::error::host_not_found); }));
  }

  void write(std::string& bytes) {
    output_.swap(bytes);
    writeRest();
  }

  [[nodiscard]] bool writing() const { return !output_.empty(); }

  void close() {
    listener_ = nullptr;
    closeTcp();
  }

 private:
  template <typename Handler>
  struct WhileOpen {
    template <typename... Results>
    void operator()(Results... results) {
      if (socket->listener_ != nullptr) handler(results...);
    }
    std::shared_ptr<Socket> socket;
    Handler handler;
  };

  template <typename Handler>
  WhileOpen<Handler> whileOpen(Handler handler) {
    return {shared_from_this(), std::move(handler)};
  }

  void closeTcp() {
    error_code ignored;
    std::ignore = tcp_.close(ignored);
  }

  void connectNext(error_code failure) {
    while (!untried_.empty()) {
      const auto ip = asio::ip::make_address(untried_.front(), failure);
      untried_.erase(untried_.begin());
      const asio::ip::tcp::endpoint endpoint(ip, destination_.address.port);
      if (!failure) failure = openFor(endpoint.protocol());
      if (failure) continue;
      tcp_.async_connect(endpoint, whileOpen([this](error_code error) {
                           if (error) return connectNext(error);
                           if (tls_context_) return startTls();
                           opened();
                         }));
      return;
    }
    listener_->onBroken({ErrorCode::unavailable, "cannot connect: " + failure.message()});
  }

  /// Asio's own `open` would leave the socket to any program that the application starts.
  error_code openFor(const asio::ip::tcp& protocol) {
    closeTcp();
    const int descriptor = ::socket(protocol.family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) return {errno, boost::system::system_category()};
    error_code error;
    if (tcp_.assign(protocol, descriptor, error)) {
      ::close(descriptor);
      return error;
    }
    return tcp_.set_option(asio::ip::tcp::no_delay(true), error);
  }

  void startTls() {
    SSL_CTX_up_ref(tls_context_.get());
    asio::ssl::context borrowed(tls_context_.get());
    auto& tls = tls_.emplace(tcp_, borrowed);
    for (std::string& name : destination_.tls_names) {
      error_code not_an_ip_address;
      asio::ip::make_address(name, not_an_ip_address);
      if (!not_an_ip_address) continue;
      SSL_set_tlsext_host_name(tls.native_handle(), name.data());
      break;
    }
    tls.async_handshake(asio::ssl::stream_base::client,
                        whileOpen([this, session = tls.native_handle()](error_code error) {
                          finishTls(session, error);
                        }));
  }

  void finishTls(SSL* session, error_code error) {
    const bool verifying = SSL_get_verify_mode(session) != SSL_VERIFY_NONE;
    const long verdict = SSL_get_verify_result(session);
    if (verifying && verdict != X509_V_OK) {
      listener_->onBroken({ErrorCode::tls, std::string("its certificate is not trusted: ") +
                                               X509_verify_cert_error_string(verdict) +
                                               " (see tls_ca_file)"});
    } else if (error) {
      broken(error);
    } else if (verifying &&
               !certifiesAny(SSL_get0_peer_certificate(session), destination_.tls_names)) {
      listener_->onBroken({ErrorCode::tls, "its certificate is not for " +
                                               destination_.tls_names.front() +
                                               " (see tls_server_name)"});
    } else {
      opened();
    }
  }

  void opened() {
    readMore();
    listener_->onOpen();
  }

  void readMore() {
    auto handler = whileOpen([this](error_code error, std::size_t size) {
      if (error) return broken(error);
      listener_->onBytes({input_.data(), size});
      if (listener_ != nullptr) readMore();
    });
    if (tls_) return tls_->async_read_some(asio::buffer(input_), std::move(handler));
    tcp_.async_read_some(asio::buffer(input_), std::move(handler));
  }

  void writeRest() {
    auto handler = whileOpen([this](error_code error, std::size_t size) {
      if (error) return broken(error);
      written_ += size;
      if (written_ < output_.size()) {
        writeRest();
      } else {
        written_ = 0;
        output_.clear();
        if (output_.capacity() > largest_kept_buffer) output_.shrink_to_fit();
      }
      listener_->onWritten();
    });
    const auto rest = asio::buffer(output_) + written_;
    if (tls_) return tls_->async_write_some(rest, std::move(handler));
    tcp_.async_write_some(rest, std::move(handler));
  }

  void broken(error_code error) {
    if (error.category() == asio::error::get_ssl_category()) {
      listener_->onBroken({ErrorCode::tls, "TLS failed: " + error.message()});
    } else if (error == asio::error::eof || error == asio::ssl::error::stream_truncated) {
      listener_->onBroken({ErrorCode::unavailable, "it closed the connection"});
    } else {
      listener_->onBroken({ErrorCode::unavailable, "the connection broke: " + error.message()});
    }
  }

  TcpSocket tcp_;
  TlsContext tls_context_;
  std::optional<asio::ssl::stream<TcpSocket&>> tls_;
  Destination destination_;
  Listener* listener_;
  Resolver::Addresses untried_;
  std::string output_;
  std::size_t written_ = 0;
  std::array<char, read_buffer_bytes> input_;
};

/// Dies with the Stream, which is how the Resolver knows that nobody waits for an answer.
class Stream::Lookup final : public Resolver::Listener {
 public:
  Lookup(Socket& socket, std::size_t attempt) : socket_(socket), attempt_(attempt) {}

  void onResolved(const Resolver::Addresses& addresses) override {
    Resolver::Addresses ordered = addresses;
    if (!ordered.empty()) {
      const auto first = static_cast<std::ptrdiff_t>(attempt_ % ordered.size());
      std::ranges::rotate(ordered, ordered.begin() + first);
    }
    socket_.connectTo(std::move(ordered));
  }

 private:
  Socket& socket_;
  std::size_t attempt_;
};

Stream::Stream(Network& network, const Destination& destination, std::size_t attempt,
               Listener& listener)
    : socket_(std::make_shared<Socket>(network, destination, listener)),
      lookup_(std::make_shared<Lookup>(*socket_, attempt)) {
  network.resolver.resolve(destination.address.host, lookup_);
}

Stream::~Stream() {
  socket_->close();
}

void Stream::write(std::string& bytes) {
  socket_->write(bytes);
}

bool Stream::writing() const {
  return socket_->writing();
}

}  // namespace lanyard::io
