// Tests an application's code against the mock, with no server to install.
//
//   example_application_test

#include <chrono>
#include <iostream>
#include <lanyard/lanyard.hpp>
#include <lanyard/mock.hpp>
#include <stdexcept>
#include <string>

using namespace std::chrono_literals;

namespace {

// The application.

bool addToCart(const lanyard::Client& client, std::string_view uid, std::string_view item) {
  return client.set({uid, "cart", item}, "1", 24h).ok();
}

std::string describeCart(const lanyard::Client& client, std::string_view uid) {
  const auto cart = client.getRecord({uid, "cart"});
  return cart.ok() ? std::to_string(cart->size()) + " in cart" : "cart unavailable";
}

// Its test.

void expect(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error(claim);
  std::cout << "ok: " << claim << '\n';
}

}  // namespace

int main() try {
  lanyard::mock::Server store({.nodes = 2});
  lanyard::Options options = store.options();
  options.timeout = 2s;
  const lanyard::Client client = *lanyard::Client::connect(options);

  store.inject({.containing = "teapot", .action = lanyard::mock::Action::drop_reply});
  expect(addToCart(client, "alice", "teapot"), "a lost reply does not fail the request");

  store.kill(0);
  expect(describeCart(client, "alice") == "1 in cart", "the cart outlives a node");

  store.advanceClock(25h);
  expect(describeCart(client, "alice") == "0 in cart", "the cart is emptied after a day");

  store.kill(1);
  expect(describeCart(client, "alice") == "cart unavailable", "an outage is not an empty cart");
} catch (const std::exception& failure) {
  std::cerr << "failed: " << failure.what() << '\n';
  return 1;
}
