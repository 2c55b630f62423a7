#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <future>

#include "base/clock.hpp"
#include "lanyard/mock_s3.hpp"
#include "objects/http.hpp"
#include "objects/sha256.hpp"
#include "objects/stand_in.hpp"
#include "objects/xml.hpp"
#include "support/certificates.hpp"
#include "support/servers.hpp"

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using mock::S3Action;
using mock::S3Fault;
using mock::S3Server;
using Status = objects::Fetched::Status;

constexpr std::size_t any_size = std::size_t{1} << 30U;
const std::string etag = "ETag: \"1\"\r\n";

Options optionsAt(const std::string& endpoint,
                  std::chrono::milliseconds timeout = stack::patience) {
  Options options = *Options::fromUrl("s3://b/p?s3_endpoint=" + endpoint);
  options.timeout = timeout;
  options.s3_credentials = []() -> Result<S3Credentials> {
    return S3Credentials{"key", "hunter2", "hunter2"};
  };
  return options;
}

struct Mocked {
  explicit Mocked(std::chrono::milliseconds timeout = stack::patience) {
    options.timeout = timeout;
    store = openS3(options);
  }

  S3Server server;
  Options options = server.options();
  std::unique_ptr<objects::ObjectStore> store;
};

TEST_CASE("a lost race is not an error, and is not sent again", "[L6]") {
  Mocked s3;
  const std::string version = s3.store->put("head", "one", "")->value();
  s3.server.clearRequests();
  s3.server.inject({.method = "put", .status = GENERATE(404, 409, 412)});
  CHECK_FALSE(*s3.store->put("head", "two", version));
  CHECK(s3.server.requests().size() == 1);
  CHECK(s3.server.object("chunks/head") == "one");
}

TEST_CASE("what may pass is tried again", "[L6]") {
  Mocked s3;
  s3.server.inject({.status = 503});
  s3.server.inject({.status = 500});
  s3.server.inject({.status = 400, .code = "RequestTimeout"});
  const std::string version = s3.store->put("head", "one", "")->value();
  CHECK(s3.server.requests().size() == 4);

  s3.server.inject({.times = 3, .action = S3Action::drop_reply});
  CHECK(s3.store->get("head", "", any_size)->bytes == "one");
  s3.server.inject({.action = S3Action::drop_reply});
  CHECK_FALSE(*s3.store->put("head", "two", version));  // It lost to its own first copy.
  CHECK(s3.server.object("chunks/head") == "two");
}

TEST_CASE("retries back off, and end with the timeout") {
  Mocked s3(1s);
  s3.server.inject({.times = S3Fault::always});
  const auto failed = s3.store->put("head", "one", "");
  checkFailure(failed, ErrorCode::unavailable,
               "s3://lanyard/chunks/head: S3 answered 503 SlowDown");
  CHECK(failed.error().outcome == Outcome::unknown);
  CHECK(s3.server.requests().size() <= 8);

  const stack::Port unused;
  const auto refused =
      openS3(optionsAt("http://" + unused.address().toString(), 500ms))->remove("a");
  checkFailure(refused, ErrorCode::unavailable, unused.address().toString());
  CHECK(refused.error().outcome == Outcome::not_applied);
}

TEST_CASE("a held write is judged when it is released, after its sender gave up", "[L6]") {
  Mocked s3(1s);
  s3.server.inject({.method = "PUT", .containing = "head", .action = S3Action::hold});
  const auto late = s3.store->put("head", "old", "");
  checkFailure(late, ErrorCode::timeout, "option timeout");
  CHECK(late.error().outcome == Outcome::unknown);
  REQUIRE(eventually([&] { return s3.server.held() == 1; }));
  s3.server.setObject("chunks/head", "new");
  CHECK(s3.server.releaseHeld() == 1);
  CHECK(s3.server.requests().back().status == 412);
  CHECK(s3.server.object("chunks/head") == "new");
}

TEST_CASE("calls run side by side, and closing ends them at once") {
  Mocked s3(1h);
  s3.server.inject({.containing = "held", .times = 4, .action = S3Action::hold});
  s3.server.inject({.containing = "busy", .times = S3Fault::always});
  std::vector<std::future<Result<objects::Fetched>>> calls;
  for (const char* name : {"held", "held", "held", "held", "busy"}) {
    calls.push_back(
        std::async(std::launch::async, [&, name] { return s3.store->get(name, "", 1); }));
  }
  CHECK(eventually([&] { return s3.server.held() == 4 && !s3.server.requests().empty(); }));
  s3.store->close();
  for (auto& call : calls) checkFailure(call.get(), ErrorCode::closed, "closed");
}

TEST_CASE("polls share one close-on-exec connection, and move no body") {
  Mocked s3;
  const std::string version = s3.store->put("head", "one", "")->value();
  s3.server.ageObjects(1h);
  s3.server.clearRequests();
  for (int poll = 0; poll < 20; ++poll) {
    const auto age = s3.store->get("head", version, any_size)->age.value();
    CHECK((age >= 3599s && age < 3700s));
  }
  CHECK(s3.server.connections() == 1);
  CHECK(std::ranges::count_if(s3.server.requests(), [](const auto& request) {
          return request.conditional && request.status == 304 && request.bytes == 0;
        }) == 20);

  std::vector<int> flags;
  for (int descriptor = 0; descriptor < 1024; ++descriptor) {
    sockaddr_in peer{};
    socklen_t size = sizeof peer;
    if (::getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &size) == 0 &&
        s3.server.endpoint().ends_with(':' + std::to_string(ntohs(peer.sin_port)))) {
      flags.push_back(::fcntl(descriptor, F_GETFD));
    }
  }
  CHECK(flags == std::vector{FD_CLOEXEC});
}

TEST_CASE("a refusal names the object and the setting, and is never taken for a missing object") {
  Mocked s3;
  const auto check = [](const Options& options, ErrorCode code, const std::string& cause) {
    const auto store = openS3(options);
    checkFailure(store->get("head", "", any_size), code, cause);
    checkFailure(store->put("head", "", "\"1\""), code, "/chunks/head: ");
    checkFailure(store->remove("head"), code, cause);
    checkFailure(store->list(), code, cause);
  };
  const auto with = [&](auto member, auto value) {
    Options changed = s3.options;
    changed.*member = value;
    return changed;
  };
  const auto signedBy = [&](const S3Credentials& credentials) {
    return with(&Options::s3_credentials, [=]() -> Result<S3Credentials> { return credentials; });
  };
  check(with(&Options::chunks, "s3://other/chunks"), ErrorCode::invalid_option, "option chunks");
  check(with(&Options::s3_region, "eu-west-1"), ErrorCode::invalid_option,
        "in us-east-1, not eu-west-1: set option s3_region");
  check(signedBy({"other", "hunter2"}), ErrorCode::authentication, "InvalidAccessKeyId");
  check(signedBy({"mock-key", "hunter2"}), ErrorCode::authentication, "AWS_SECRET_ACCESS_KEY");
  check(signedBy({"mock-key", "mock-secret", "hunter2"}), ErrorCode::authentication,
        "InvalidToken");
  const S3Server ahead({.clock_offset = 20min});
  check(ahead.options(), ErrorCode::authentication, "clock");
  s3.server.inject({.times = 4, .status = 403});
  check(s3.options, ErrorCode::authentication, "s3:ListBucket");
  s3.server.inject({.times = 4, .status = 301});
  check(s3.options, ErrorCode::invalid_option, "s3_region");
}

TEST_CASE("MinIO's refusals are understood") {
  if (!haveMinio()) return;
  stack::MinioServer minio;
  Options options = minio.options("");
  options.timeout = stack::patience;
  const auto store = openS3(options);
  REQUIRE(store->put("head", "one", "")->has_value());
  minio.restart();
  CHECK(*store->list() == std::vector<std::string>{"head"});

  options.chunks = "s3://other/chunks";
  checkFailure(openS3(options)->get("head", "", 1), ErrorCode::invalid_option, "NoSuchBucket");
  options.s3_credentials = [&]() -> Result<S3Credentials> {
    return S3Credentials{stack::MinioServer::credentials().access_key_id, "hunter2"};
  };
  checkFailure(openS3(options)->get("head", "", 1), ErrorCode::authentication, "DoesNotMatch");
}

TEST_CASE("a server that is not S3 is an error, and is not followed elsewhere") {
  const StandIn elsewhere(200, "", etag);
  const StandIn redirecting(307, "", "Location: " + elsewhere.url() + "/\r\n");
  const auto moved = openS3(optionsAt(redirecting.url()))->get("head", "", any_size);
  checkFailure(moved, ErrorCode::invalid_option, "s3_endpoint");
  CHECK(elsewhere.requests().empty());

  const StandIn website(GENERATE(200, 404), "<html>hunter2</html>");
  const auto store = openS3(optionsAt(website.url()));
  checkFailure(store->get("head", "", any_size), ErrorCode::protocol, "s3_endpoint");
  checkFailure(store->put("head", "", "\"1\""), ErrorCode::protocol, "s3_endpoint");
  checkFailure(store->list(), ErrorCode::protocol, "s3_endpoint");
}

TEST_CASE("a body that breaks off is never taken for the whole") {
  const StandIn cut([](auto& socket) { socket.send(StandIn::head(200, 10, etag) + "half"); });
  checkFailure(openS3(optionsAt(cut.url(), 500ms))->get("head", "", any_size),
               ErrorCode::unavailable, "s3://b/p/head");
  const StandIn listing(200, "<ListBucketResult><Contents><Key>p/a</Key></Contents>");
  checkFailure(openS3(optionsAt(listing.url(), 500ms))->list(), ErrorCode::unavailable,
               "cut short");
  const StandIn endless(200,
                        "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>1"
                        "</NextContinuationToken></ListBucketResult>");
  checkFailure(openS3(optionsAt(endless.url()))->list(), ErrorCode::protocol, "goes on");
  const StandIn unannounced([](auto& socket) {
    socket.send("HTTP/1.1 200 OK\r\n" + etag + "\r\n" + std::string(2000, 'x'));
  });
  CHECK(openS3(optionsAt(unannounced.url()))->get("head", "", 1000)->oversized);
}

TEST_CASE("a transfer outlasts the timeout while it moves, but not if it only trickles") {
  constexpr std::size_t pieces = 30;
  const auto dripping = [](std::size_t piece) {
    return [piece](const stack::Socket& socket) {
      socket.send(StandIn::head(200, pieces * piece, etag));
      for (std::size_t sent = 0; sent < pieces; ++sent) {
        socket.send(std::string(piece, 'x'));
        std::this_thread::sleep_for(50ms);
      }
    };
  };
  const StandIn slow(dripping(100'000));
  CHECK(openS3(optionsAt(slow.url(), 1s))->get("a", "", any_size)->bytes.size() == 3'000'000);
  const StandIn trickle(dripping(1));
  checkFailure(openS3(optionsAt(trickle.url(), 100ms))->get("a", "", any_size), ErrorCode::timeout,
               "option timeout");

  const std::string upload(6'000'000, 'x');
  const StandIn sipping([&](const stack::Socket& socket) {
    socket.send("HTTP/1.1 100 Continue\r\n\r\n");
    const Instant start = Clock::now();
    for (std::size_t received = 0; received < upload.size();) {
      const std::size_t more = socket.receive().size();
      if (more == 0) return;
      received += more;
      // The end, which the sender's kernel already holds, is taken at full speed.
      if (received < 3'000'000) std::this_thread::sleep_until(start + received * 500ns);
    }
    socket.send(StandIn::reply(200, "", etag));
  });
  CHECK(*openS3(optionsAt(sipping.url(), 1s))->put("a", upload, "") == "\"1\"");
}

TEST_CASE("a server's certificate and name are verified") {
  Authority authority;
  const std::string name = GENERATE("127.0.0.1", "other.test");
  const Certificate certificate = authority.issueServer({name});
  const stack::TempFolder site;
  std::filesystem::create_directories(site.path() / "b/p");
  site.write("b/p/head", StandIn::reply(200, "one", etag));
  const stack::Port port;
  stack::Process server({"env", "-C", site.path(), "openssl", "s_server", "-HTTP", "-accept",
                         port.address().toString(), "-cert", certificate.cert_file, "-key",
                         certificate.key_file});
  server.waitUntilReady([&] { return contains(server.output(), "ACCEPT"); });

  const Options options = optionsAt("https://" + port.address().toString());
  checkFailure(openS3(options)->get("head", "", any_size), ErrorCode::tls, "AWS_CA_BUNDLE");
  const objects::Environment trusting{{{"AWS_CA_BUNDLE", authority.caFile()}}};
  const auto read = openS3(options, trusting)->get("head", "", any_size);
  if (name == "127.0.0.1") {
    CHECK(read->bytes == "one");
  } else {
    checkFailure(read, ErrorCode::tls, "subject name");
  }
}

TEST_CASE("the mock refuses what AWS would") {
  const S3Server server;
  const objects::Gate gate;
  objects::HttpClient http(gate, "", stack::patience);
  const auto answer = [&](const std::function<void(objects::HttpRequest&)>& change) {
    HttpUrl url = *parseHttpUrl(server.endpoint() + "/lanyard/key");
    objects::RequestHead head{.method = "PUT", .path = url.target};
    head.headers = {{"host", url.authority()}, {"x-amz-content-sha256", objects::sha256Hex("one")}};
    sign(head, mock::S3Config().credentials, "us-east-1", std::chrono::system_clock::now());
    objects::HttpRequest request{"PUT", url, head.headers, "one"};
    change(request);
    const auto reply = *http.send(request, Clock::now() + stack::patience);
    return std::to_string(reply.status) + objects::xmlText(reply.body, "Code");
  };
  CHECK(answer([](auto& request) { request.body = "two"; }) == "400XAmzContentSHA256Mismatch");
  CHECK(answer([](auto& request) { request.url.target += '2'; }) == "403SignatureDoesNotMatch");
  CHECK(answer([](auto& request) { request.headers.clear(); }) == "403AccessDenied");
  CHECK(answer([](auto& request) { request.headers["x-amz-acl"] = "a"; }) == "403AccessDenied");
  CHECK(answer([](auto& request) { request.headers.erase("x-amz-content-sha256"); }) ==
        "400InvalidRequest");
  CHECK(answer([](auto& request) { request.headers["if-match"] = "\"1\""; }) == "404NoSuchKey");
  CHECK(server.keys().empty());
  CHECK(answer([](auto&) {}) == "200");
  CHECK(server.object("key") == "one");
}

}  // namespace
}  // namespace lanyard::test
