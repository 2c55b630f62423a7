// A program that knows Lanyard only as its users do.

#include <iostream>
#include <lanyard/lanyard.hpp>
#include <lanyard/mock.hpp>

int main(int argc, char** argv) {
  const lanyard::mock::Server server;
  const std::string other_scheme = argc > 1 ? argv[1] : "";
  const std::string other_url = other_scheme + (other_scheme == "mysql" ? "://user@" : "://") +
                                server.address(0).toString() + "/nodes";
  const auto client = lanyard::Client::connect(other_scheme.empty() ? server.url() : other_url);
  if (!client.ok()) {
    std::cout << client.error() << '\n';
    return 1;
  }

  *client->set({"alice", "blog", "theme"}, "dark");
  const lanyard::Stamp issued_at = *client->now();
  const auto verdict = [&] { return *client->isRevoked("alice", issued_at) ? "revoked" : "valid"; };
  std::cout << client->get({"alice", "blog", "theme"})->value() << ' ' << verdict();
  *client->revoke(lanyard::Principal::user("alice"));
  std::cout << ' ' << verdict() << '\n';
}
