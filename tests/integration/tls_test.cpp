#include "support/catch.hpp"
#include "support/certificates.hpp"
#include "support/outages.hpp"

namespace lanyard::test {
namespace {

void checkWorks(const Options& options) {
  const Client client = connect(options);
  const std::string value(300'000, 'x');
  *client.set({"alice", "blog", "draft"}, value);
  CHECK((*client.get({"alice", "blog", "draft"}) == value));
}

void checkFails(const Options& options, ErrorCode code, std::string_view cause) {
  const Error error = Client::connect(options).error();
  CAPTURE(error);
  CHECK(error.code == code);
  CHECK(contains(error.message, cause));
}

TEST_CASE("the server's certificate and name are verified by default") {
  Authority authority;
  const stack::StoreServer server(
      {.engine = GENERATE(from_range(engines())), .tls = authority.serverSettings({"store.test"})});
  Options options = *Options::fromUrl(server.tlsUrl());
  options.tls_server_name = "store.test";
  checkFails(options, ErrorCode::tls, "not trusted");
  const Authority stranger;
  options.tls_ca_file = stranger.caFile();
  checkFails(options, ErrorCode::tls, "not trusted");
  options.tls_ca_file = authority.caFile();
  checkWorks(options);

  options.tls_server_name = "other.test";
  checkFails(options, ErrorCode::tls, "not for other.test");
  options.tls_server_name.clear();
  checkFails(options, ErrorCode::tls, "not for 127.0.0.1");
  options.nodes[0].host = "store.test";
  options.resolver = [](const std::string&) { return std::vector<std::string>{"127.0.0.1"}; };
  checkWorks(options);

  checkWorks(*Options::fromUrl(server.tlsUrl() + "?tls_verify=false"));
}

TEST_CASE("a client certificate is presented") {
  Authority authority;
  const stack::StoreServer server({.engine = GENERATE(from_range(engines())),
                                   .tls = authority.serverSettings({"127.0.0.1"}, true)});
  Options options = *Options::fromUrl(server.tlsUrl());
  options.tls_ca_file = authority.caFile();
  checkFails(options, ErrorCode::tls, "certificate");
  const Certificate ours = authority.issueClient();
  options.tls_cert_file = ours.cert_file;
  options.tls_key_file = ours.key_file;
  checkWorks(options);
}

TEST_CASE("the wrong scheme for a port gets a hint") {
  Authority authority;
  const stack::StoreServer server(
      {.engine = GENERATE(from_range(engines())), .tls = authority.serverSettings({"127.0.0.1"})});
  CHECK(contains(told(Client::connect(impatient("redis://" + server.tlsAddress().toString()))),
                 "rediss://"));
  CHECK(
      contains(told(Client::connect(impatient("rediss://" + server.address().toString()))), "TLS"));
}

TEST_CASE("a TLS file that cannot be used is named") {
  Authority authority;
  const mock::Server server;
  const stack::TempFolder folder;
  const Certificate ours = authority.issueClient();
  Options options = *Options::fromUrl(server.url());
  options.tls = true;
  options.tls_cert_file = ours.cert_file;
  options.tls_key_file = ours.key_file;
  const auto check = [&](std::string Options::* file, const std::string& path, const char* cause) {
    Options wrong = options;
    wrong.*file = path;
    checkFails(wrong, ErrorCode::invalid_option, cause);
  };
  const std::string missing = (folder.path() / "missing.pem").string();
  check(&Options::tls_ca_file, missing, "tls_ca_file");
  check(&Options::tls_ca_file, missing, "No such file");
  check(&Options::tls_cert_file, missing, "tls_cert_file");
  check(&Options::tls_key_file, missing, "tls_key_file");
  check(&Options::tls_key_file, authority.issueClient().key_file, "tls_key_file");
}

}  // namespace
}  // namespace lanyard::test
