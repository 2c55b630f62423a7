// Counts visits from many Boost.Asio coroutines at once, and loses none.
//
//   example_coroutines redis://127.0.0.1:6379

#include <iostream>
#include <lanyard/asio.hpp>
#include <string>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>

namespace asio = boost::asio;

namespace {

asio::awaitable<void> countVisit(lanyard::AsioClient store) {
  for (;;) {
    const auto seen = co_await store.get({"alice", "blog", "visits"});
    const std::string next = std::to_string(std::stoi(seen->value_or("0")) + 1);
    const auto stored = co_await store.compareAndSet({"alice", "blog", "visits"}, *seen, next);
    if (*stored) co_return;
  }
}

void rethrow(const std::exception_ptr& failure) {
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_coroutines URL\n";
    return 2;
  }
  const lanyard::Client client = *lanyard::Client::connect(argv[1]);
  const lanyard::AsioClient store(client);

  asio::io_context io;
  for (int visitor = 0; visitor < 10; ++visitor) asio::co_spawn(io, countVisit(store), rethrow);
  io.run();
  std::cout << "visits: " << client.get({"alice", "blog", "visits"})->value_or("0") << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
