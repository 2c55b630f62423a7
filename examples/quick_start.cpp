// Stores a value, then logs its user out everywhere.
//
//   example_quick_start redis://127.0.0.1:6379

#include <iostream>
#include <lanyard/lanyard.hpp>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: example_quick_start URL\n";
    return 2;
  }
  // A Result can be asked whether it is ok...
  const auto client = lanyard::Client::connect(argv[1]);
  if (!client.ok()) {
    std::cerr << client.error() << '\n';
    return 1;
  }

  // ...or opened with * and ->, which throw if it is not.
  try {
    *client->set({"alice", "blog", "theme"}, "dark");
    const auto theme = *client->get({"alice", "blog", "theme"});
    std::cout << "theme: " << theme.value_or("default") << '\n';

    const lanyard::Stamp issued_at = *client->now();  // Goes into alice's token.
    std::cout << std::boolalpha << "revoked: " << *client->isRevoked("alice", issued_at) << '\n';
    *client->revoke(lanyard::Principal::user("alice"));
    std::cout << "revoked: " << *client->isRevoked("alice", issued_at) << '\n';
  } catch (const lanyard::BadResultAccess& failure) {
    std::cerr << failure.error() << '\n';
    return 1;
  }
}
