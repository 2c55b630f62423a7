#include "objects/http.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <netinet/tcp.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <new>
#include <utility>

#include "base/text.hpp"
#include "options/spelling.hpp"
#include "options/url_text.hpp"

namespace lanyard::objects {
namespace {

/// Faulting in a large body a small page at a time takes longer than receiving it.
void reserveWhole(std::string& body, std::size_t size) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  body.reserve(size);
  void* start = body.data();
  if (std::align(huge_page, huge_page, start, size) == nullptr) return;
  madvise(start, size - size % huge_page, MADV_HUGEPAGE);
}

/// Each byte that moves earns this much time past the deadline: a floor of 20 kB a second.
constexpr std::chrono::microseconds time_per_byte(50);
constexpr long buffer_size = 256L << 10U;
constexpr std::size_t most_headers = 200;

/// Before 7.87, libcurl lets its TLS library write to a closed socket without MSG_NOSIGNAL.
class WithoutSigpipe {
 public:
  WithoutSigpipe() {
    sigemptyset(&sigpipe_);
    sigaddset(&sigpipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe_, &previous_);
    sigset_t pending;
    sigpending(&pending);
    was_pending_ = sigismember(&pending, SIGPIPE) == 1;
  }
  WithoutSigpipe(const WithoutSigpipe&) = delete;
  WithoutSigpipe& operator=(const WithoutSigpipe&) = delete;
  ~WithoutSigpipe() {
    const timespec at_once{};
    if (!was_pending_) sigtimedwait(&sigpipe_, nullptr, &at_once);
    pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
  }

 private:
  sigset_t sigpipe_{};
  sigset_t previous_{};
  bool was_pending_ = false;
};

curl_socket_t openSocket(void* /*unused*/, curlsocktype /*purpose*/, curl_sockaddr* address) {
  const int socket = ::socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
  // Megabytes waiting in the kernel would make a slow upload look finished, and then silent.
  const int most_unsent = buffer_size;
  if (socket >= 0) ::setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &most_unsent, sizeof(int));
  return socket;
}

/// Gathers one reply from libcurl's callbacks, which must not throw.
struct Receiver {
  template <bool (Receiver::*take)(std::string_view)>
  static std::size_t callback(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    try {
      return (static_cast<Receiver*>(self)->*take)({bytes, size}) ? size : 0;
    } catch (const std::exception&) {
      return 0;
    }
  }

  bool takeHeader(std::string_view line) {
    if (line.starts_with("HTTP/")) {  // Also after a 100 Continue, or a proxy's own reply.
      reply = {};
      curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &reply.status);
      return true;
    }
    const auto [name, value] = options::cut(line, ':');
    reply.headers[options::lowerCase(name)] = trim(value);
    return reply.headers.size() <= most_headers;
  }

  bool takeBody(std::string_view bytes) {
    const std::size_t limit = reply.status == 200 ? max_bytes : HttpRequest::small_reply;
    const auto announced = parseNumber<std::size_t>(reply.header("content-length")).value_or(0);
    if (std::max(announced, reply.body.size() + bytes.size()) > limit) {
      reply.oversized = true;
      reply.body = {};
      return false;
    }
    if (reply.body.empty()) reserveWhole(reply.body, announced);
    reply.body += bytes;
    return true;
  }

  CURL* easy;
  std::size_t max_bytes;
  HttpReply reply{};
};

using HeaderList = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

HeaderList listOf(const Headers& headers) {
  HeaderList list(nullptr, curl_slist_free_all);
  for (const auto& [name, value] : headers) {
    curl_slist* const first = curl_slist_append(list.get(), (name + ": " + value).c_str());
    if (first == nullptr) throw std::bad_alloc();
    if (!list) list.reset(first);
  }
  return list;
}

}  // namespace

/// One request at a time, and the connections that earlier ones left.
class HttpClient::Line {
 public:
  explicit Line(const HttpClient& client) : client_(client) {
    if (!multi_ || !easy_) throw std::bad_alloc();
  }

  void wake() { curl_multi_wakeup(multi_.get()); }

  Result<HttpReply> send(const HttpRequest& request, Instant deadline) {
    Receiver receiver{easy_.get(), request.max_bytes};
    const HeaderList headers = listOf(request.headers);
    configureConnection(request);
    configureMessage(request, headers, receiver);

    curl_multi_add_handle(multi_.get(), easy_.get());
    const auto code = run(deadline);
    long sent = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_REQUEST_SIZE, &sent);
    curl_multi_remove_handle(multi_.get(), easy_.get());
    const bool answered = code.ok() && (*code == CURLE_OK || receiver.reply.oversized);
    const bool had_connection = std::exchange(has_connection_, answered);
    if (answered) return std::move(receiver.reply);

    Error error = code.ok() ? describe(*code) : code.error();
    error.message = request.url.origin() + ": " + error.message;
    // libcurl itself sends a request again when a kept connection dies, and then counts anew.
    if (sent > 0 || had_connection) error.outcome = Outcome::unknown;
    return error;
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  void configureConnection(const HttpRequest& request) {
    curl_easy_reset(easy_.get());
    set(CURLOPT_URL, (request.url.origin() + request.url.target).c_str());
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_OPENSOCKETFUNCTION, openSocket);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
#if LIBCURL_VERSION_NUM >= 0x075700
    set(CURLOPT_QUICK_EXIT, 1L);  // Do not wait for a name lookup that hangs.
#endif
    if (!request.may_use_proxy || isLoopback(request.url.address.host)) set(CURLOPT_PROXY, "");
    if (!client_.ca_file_.empty()) {
      set(CURLOPT_CAINFO, client_.ca_file_.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
  }

  void configureMessage(const HttpRequest& request, const HeaderList& headers, Receiver& receiver) {
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_USERAGENT, "lanyard");
    if (request.method == "PUT" || request.method == "POST") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
      set(CURLOPT_UPLOAD_BUFFERSIZE, buffer_size);
    }
    set(CURLOPT_BUFFERSIZE, buffer_size);
    set(CURLOPT_HEADERFUNCTION, &Receiver::callback<&Receiver::takeHeader>);
    set(CURLOPT_HEADERDATA, &receiver);
    set(CURLOPT_WRITEFUNCTION, &Receiver::callback<&Receiver::takeBody>);
    set(CURLOPT_WRITEDATA, &receiver);
  }

  [[nodiscard]] curl_off_t bytesMoved() const {
    curl_off_t down = 0;
    curl_off_t up = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_SIZE_DOWNLOAD_T, &down);
    curl_easy_getinfo(easy_.get(), CURLINFO_SIZE_UPLOAD_T, &up);
    return down + up;
  }

  Result<CURLcode> run(Instant deadline) {
    curl_off_t moved = 0;
    Instant give_up = deadline;
    for (;;) {
      int count = 0;
      const CURLMcode stepped = curl_multi_perform(multi_.get(), &count);
      if (stepped != CURLM_OK) return Error(ErrorCode::unavailable, curl_multi_strerror(stepped));
      if (const CURLMsg* const done = curl_multi_info_read(multi_.get(), &count)) {
        return done->data.result;
      }
      if (auto open = client_.gate_.admit(); !open.ok()) return open.error();

      const Instant now = Clock::now();
      if (bytesMoved() != moved) {
        moved = bytesMoved();
        give_up = std::min(deadline + moved * time_per_byte, now + client_.longest_silence_);
      }
      if (now >= give_up) return Error(ErrorCode::timeout, "no answer within option timeout");
      const auto wait = std::chrono::ceil<std::chrono::milliseconds>(give_up - now);
      curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(wait.count()), nullptr);
    }
  }

  [[nodiscard]] Error describe(CURLcode code) const {
    const std::string reason =
        printable(detail_[0] == '\0' ? curl_easy_strerror(code) : detail_.data());
    // Any other failure of a handshake may be no more than a broken connection.
    if (code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_SSL_CACERT_BADFILE) {
      return {ErrorCode::unavailable, reason};
    }
    return {ErrorCode::tls, reason + "; AWS_CA_BUNDLE names the certificates to trust"};
  }

  const HttpClient& client_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, void (*)(CURL*)> easy_{curl_easy_init(), curl_easy_cleanup};
  bool has_connection_ = false;
};

std::string HttpReply::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

bool HttpReply::busy() const {
  return status == 408 || status == 429 || (status >= 500 && status != 501);
}

HttpClient::HttpClient(const Gate& gate, std::string ca_file,
                       std::chrono::milliseconds longest_silence)
    : gate_(gate), ca_file_(std::move(ca_file)), longest_silence_(longest_silence) {
  // Left to the first request, this would not be thread-safe before libcurl 7.84.
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw std::runtime_error(curl_easy_strerror(started));
}

HttpClient::~HttpClient() {
  const WithoutSigpipe guard;
  lines_.clear();
}

HttpClient::Line& HttpClient::borrow() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return *lines_.emplace_back(std::make_unique<Line>(*this));
  Line& line = *idle_.back();
  idle_.pop_back();
  return line;
}

Result<HttpReply> HttpClient::send(const HttpRequest& request, Instant deadline) {
  const WithoutSigpipe guard;
  Line& line = borrow();
  auto reply = line.send(request, deadline);
  const std::lock_guard lock(mutex_);
  idle_.push_back(&line);
  return reply;
}

void HttpClient::wake() {
  const std::lock_guard lock(mutex_);
  for (const auto& line : lines_) line->wake();
}

bool isLoopback(const std::string& host) {
  in_addr address{};
  if (::inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> 24U == IN_LOOPBACKNET;
  }
  return host == "localhost" || host == "::1";
}

}  // namespace lanyard::objects
