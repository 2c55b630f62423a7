#include <future>
#include <string>
#include <utility>
#include <vector>

#include "bench/benchmarks.hpp"
#include "bench/report.hpp"
#include "bench/sessions.hpp"

namespace lanyard::bench {
namespace {

constexpr std::size_t in_flight = 256;

/// One round in which each answer starts the next get. Only the callback thread touches the state.
class AsyncGets {
 public:
  AsyncGets(const Client& client, const std::vector<Session>& sessions)
      : client_(client), sessions_(sessions) {}

  Sample run(Clock::duration length) {
    auto finished = finished_.get_future();
    const auto start = Clock::now();
    end_ = start + length;
    for (std::size_t lane = 0; lane < in_flight; ++lane) get(lane);
    require(finished.get(), "an async get failed or returned a wrong value");
    return {.per_second = static_cast<double>(answers_) * 1e6 / micros(Clock::now() - start)};
  }

 private:
  void get(std::size_t position) {
    const Session& session = sessions_[position % sessions_.size()];
    client_.asyncGet(LanyardStore::keyOf(session),
                     [this, &session, position](const Result<Client::Value>& value) {
                       right_ = right_ && value.ok() && *value == session.value;
                       if (++answers_ % in_flight == 0) over_ = Clock::now() >= end_;
                       if (right_ && !over_) return get(position + in_flight);
                       if (--lanes_ == 0) std::exchange(finished_, {}).set_value(right_);
                     });
  }

  const Client& client_;
  const std::vector<Session>& sessions_;
  Clock::time_point end_;
  std::size_t answers_ = 0;
  std::size_t lanes_ = in_flight;
  bool right_ = true;
  bool over_ = false;
  std::promise<bool> finished_;
};

/// A peer's program takes `HOST PORT SECONDS IN_FLIGHT`, reads lines of `KEY VALUE`, does what
/// AsyncGets does, and prints its gets per second.
Contender peerProgram(const std::string& program, const Settings& settings, const Address& address,
                      const std::vector<Session>& sessions) {
  std::string input;
  for (const Session& session : sessions) input += session.plain_key + ' ' + session.value + '\n';
  const std::vector arguments{program, address.host, std::to_string(address.port),
                              std::to_string(settings.seconds), std::to_string(in_flight)};
  return [=] { return Sample{.per_second = std::stod(runSibling(arguments, input))}; };
}

}  // namespace

void getAsync(const Settings& settings) {
  const stack::StoreServer server(storeSettings());
  const Client client = *Client::connect(server.url());
  const auto sessions = storeSessions(settings.seed, client, server.address());
  const auto medians =
      interleave(settings, {[&] { return AsyncGets(client, sessions).run(settings.roundTime()); },
                            peerProgram("bench_boost_redis", settings, server.address(), sessions),
                            peerProgram("bench_rueidis", settings, server.address(), sessions)});
  const auto printBeside = [&](const std::string& peer, const Sample& sample) {
    print({"async gets, 256 in flight", Unit::per_second, medians[0].per_second, peer,
           sample.per_second, Target::atLeast(1.5)});
  };
  printBeside("Boost.Redis", medians[1]);
  printBeside("rueidis", medians[2]);
}

}  // namespace lanyard::bench
