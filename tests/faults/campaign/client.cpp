// One client process of the campaign: campaign_client URL NUMBER SEED. It writes its history to
// standard output until SIGTERM, and then reads every value a last time.

#include <malloc.h>

#include <array>
#include <csignal>
#include <exception>
#include <functional>
#include <iostream>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "base/text.hpp"
#include "faults/campaign/recorder.hpp"
#include "faults/campaign/users.hpp"
#include "support/descriptors.hpp"

namespace lanyard::campaign {
namespace {

using namespace std::chrono_literals;

constexpr auto pause_between_steps = 20ms;
constexpr std::size_t calls_in_a_burst = 4;
constexpr std::size_t most_in_flight = 256;
constexpr timespec sampling_period{.tv_sec = 0, .tv_nsec = 100'000'000};
/// Each stretch of time has its own user to revoke, so that every client knows whom the others may
/// have revoked, and a later revocation does not hide one that was missed.
constexpr Time revocation_stretch = 20ms;

/// The steps of one thread.
class Load {
 public:
  Load(Recorder& recorder, unsigned client, std::uint64_t seed, Stamp token, Time max_staleness)
      : recorder_(recorder),
        client_(client),
        random_(seed),
        token_(token),
        max_staleness_(max_staleness) {}

  void callAndWait() { recorder_.perform(anyCall()); }

  /// These go on while a shard is down and the blocking threads wait for it.
  void callInABurst() {
    if (recorder_.inFlight() >= most_in_flight) return;
    for (std::size_t made = 0; made < calls_in_a_burst; ++made) recorder_.launch(anyCall());
  }

  void count() {
    const std::string uid = anyOf(counters);
    const Call read = recorder_.perform({.action = Action::get, .uid = uid});
    if (read.failed()) return;
    const auto so_far = parseNumber<std::uint64_t>(split(read.value, '/').back()).value_or(0);
    Call swap{.action = Action::compare_and_set,
              .uid = uid,
              .value = std::to_string(so_far + 1),
              .expected = read.value};
    if (below(2) == 0) return recorder_.launch(std::move(swap));
    recorder_.perform(std::move(swap));
  }

  void visit() {
    const unsigned number = below(visitors.count / client_count) * client_count + client_;
    for (const Action action : {Action::get, Action::set, Action::remove_record}) {
      recorder_.perform({.action = action, .uid = visitors.uid(number)});
    }
  }

  /// Looks back far enough to meet revocations on both sides of the bound.
  void checkToken() {
    const Time age = max_staleness_ * below(1500) / 1000;
    recorder_.perform({.action = Action::is_revoked,
                       .uid = revokedAt(currentTime() - age),
                       .stamp = token_.micros()});
  }

 private:
  static std::string revokedAt(Time time) {
    return "member-" + std::to_string(time / revocation_stretch);
  }

  unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
  std::string anyOf(const Users& users) { return users.uid(below(users.count)); }

  Call anyCall() {
    using enum Action;
    constexpr std::array mix{get, get,     get,    get,           get, get,   set,
                             set, replace, remove, remove_record, now, revoke};
    const Action action = mix.at(below(mix.size()));
    if (action == now) return {.action = action};
    return {.action = action,
            .uid = action == revoke ? revokedAt(currentTime()) : anyOf(shared_users)};
  }

  Recorder& recorder_;
  unsigned client_;
  std::mt19937_64 random_;
  Stamp token_;
  Time max_staleness_;
};

void readEverything(Recorder& recorder) {
  for (const Users& users : {shared_users, counters, visitors}) {
    for (unsigned number = 0; number < users.count; ++number) {
      const Call read = recorder.perform({.action = Action::get, .uid = users.uid(number)});
      if (read.failed()) throw std::runtime_error("a last read failed: " + read.error);
    }
  }
}

void run(const std::string& url, unsigned number, std::uint64_t seed) {
  sigset_t stop_signal;
  sigemptyset(&stop_signal);
  sigaddset(&stop_signal, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signal, nullptr);

  const Options options = *Options::fromUrl(url);
  Client client = *Client::connect(options);
  const Stamp token = *client.now();
  Recorder recorder(client, number, std::cout);

  std::mt19937_64 seeds(seed + number);
  std::vector<std::jthread> threads;
  for (const auto step : {&Load::callAndWait, &Load::callAndWait, &Load::callInABurst, &Load::count,
                          &Load::visit, &Load::checkToken}) {
    threads.emplace_back(
        [step, load = Load(recorder, number, seeds(), token, options.max_staleness)](
            const std::stop_token& stop) mutable {
          for (; !stop.stop_requested(); std::this_thread::sleep_for(pause_between_steps)) {
            std::invoke(step, load);
          }
        });
  }
  while (sigtimedwait(&stop_signal, nullptr, &sampling_period) != SIGTERM) {
    ::malloc_trim(0);  // Pages that only the allocator still holds are no leak.
    recorder.record({test::residentBytes(), test::openDescriptors()});
  }
  threads.clear();
  while (recorder.inFlight() > 0) std::this_thread::sleep_for(pause_between_steps);
  readEverything(recorder);
  client.close();
}

}  // namespace
}  // namespace lanyard::campaign

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv, argv + argc);
    lanyard::campaign::run(arguments.at(1), static_cast<unsigned>(std::stoul(arguments.at(2))),
                           std::stoull(arguments.at(3)));
    return std::cout.flush() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
