// Async gets with Boost.Redis. async_gets.cpp describes the arguments, the input and the output.

#include <iostream>

#ifdef LANYARD_HAVE_BOOST_REDIS

#include <boost/asio/io_context.hpp>
#include <boost/redis/connection.hpp>
#include <boost/redis/src.hpp>
#include <chrono>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

namespace redis = boost::redis;
using Clock = std::chrono::steady_clock;

class Gets {
 public:
  explicit Gets(std::size_t in_flight) : lanes_(in_flight), busy_lanes_(in_flight) {
    for (std::string key, value; std::cin >> key >> value;) sessions_.emplace_back(key, value);
  }

  double perSecond(const redis::address& address, std::chrono::duration<double> length) {
    redis::config config;
    config.addr = address;
    config.health_check_interval = {};
    config.reconnect_wait_interval = {};
    connection_.async_run(config, [this](boost::system::error_code error) {
      if (busy_lanes_ != 0) throw boost::system::system_error(error);
    });

    // The clock starts once the connection is up.
    Clock::time_point start;
    redis::request ping;
    ping.push("PING");
    connection_.async_exec(ping, redis::ignore, [&](boost::system::error_code, std::size_t) {
      start = Clock::now();
      end_ = start + std::chrono::round<Clock::duration>(length);
      for (std::size_t lane = 0; lane < lanes_.size(); ++lane) get(lanes_[lane], lane);
    });
    io_.run();
    return static_cast<double>(answers_) /
           std::chrono::duration<double>(Clock::now() - start).count();
  }

 private:
  /// Reused, so that neither allocates again.
  struct Lane {
    redis::request request;
    redis::response<std::string> response;
  };

  void get(Lane& lane, std::size_t position) {
    const auto& session = sessions_[position % sessions_.size()];
    lane.request.clear();
    lane.request.push("GET", session.first);
    std::get<0>(lane.response).value().clear();
    connection_.async_exec(
        lane.request, lane.response,
        [this, &lane, &session, position](boost::system::error_code error, std::size_t) {
          if (error || std::get<0>(lane.response).value() != session.second) {
            throw std::runtime_error("a get failed or returned a wrong value");
          }
          if (++answers_ % lanes_.size() == 0) over_ = Clock::now() >= end_;
          if (!over_) return get(lane, position + lanes_.size());
          if (--busy_lanes_ == 0) connection_.cancel();
        });
  }

  std::vector<std::pair<std::string, std::string>> sessions_;
  std::vector<Lane> lanes_;
  // One thread, so no locks around I/O, and an executor whose type is not erased.
  boost::asio::io_context io_{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  redis::basic_connection<boost::asio::io_context::executor_type> connection_{
      io_.get_executor(), redis::logger(redis::logger::level::err)};
  Clock::time_point end_;
  std::size_t busy_lanes_;
  std::size_t answers_ = 0;
  bool over_ = false;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) throw std::invalid_argument("usage: HOST PORT SECONDS IN_FLIGHT");
  const std::chrono::duration<double> length(std::stod(argv[3]));
  std::cout << Gets(std::stoul(argv[4])).perSecond({argv[1], argv[2]}, length) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

#else

int main() {
  std::cerr << "Built without Boost.Redis. Install micromamba and run "
               "scripts/bench again.\n";
  return 1;
}

#endif
