// Publishers are killed and frozen while writers revoke, and no revocation may go missing.

#include <algorithm>
#include <array>
#include <random>
#include <thread>

#include "fleet/seed.hpp"
#include "fleet/writers.hpp"
#include "support/catch.hpp"
#include "support/relay.hpp"
#include "support/servers.hpp"

namespace lanyard::fleet {
namespace {

using namespace std::chrono_literals;
using test::contains;
using test::eventually;

/// A `lanyard publish` process, with a relay of its own in front of MinIO.
struct Candidate {
  Candidate(const Site& at, std::string election_url)
      : site(at), relay(at.bucket.minio.address()), election(std::move(election_url)) {
    restart();
  }

  void restart() {
    const std::string url = site.database.url() + "?chunks=" + site.bucket.url() +
                            "&s3_endpoint=http://" + relay.address().toString() +
                            "&publish_interval=100ms&zookeeper_session=1s" + election;
    process.emplace(std::vector<std::string>{LANYARD_PROGRAM, "publish", "--url", url},
                    stack::Surroundings{.environment = site.bucket.minio.environment()});
  }

  const Site& site;
  test::Relay relay;
  std::string election;
  std::optional<stack::Process> process;
};

enum class Fault : std::uint8_t { kill, kill_all, freeze, hold_chunk, hold_head };

class Trial {
 public:
  Trial(std::uint64_t seed, bool elect) : seed_(seed), random_(seed) {
    std::string election;
    if (elect) election = "&election=" + zookeeper_.emplace().address().toString() + "/publishers";
    for (auto& candidate : candidates_) candidate = std::make_unique<Candidate>(site_, election);
    Options options = site_.chunksOnly();
    options.poll_interval = 100ms;
    REQUIRE(eventually([&] {
      auto connected = Client::connect(options);
      if (connected.ok()) gateway_ = std::make_unique<Client>(std::move(*connected));
      return connected.ok();
    }));
  }

  void run(std::size_t total, std::chrono::seconds duration) {
    Writers writers(site_, seed_, total, duration);
    Sampler sampler(*gateway_, writers, seed_);
    std::array faults{Fault::kill, Fault::kill_all, Fault::freeze, Fault::hold_chunk,
                      Fault::hold_head};
    std::size_t struck = 0;
    for (; struck < faults.size() || !writers.finished(); ++struck) {
      if (struck % faults.size() == 0) std::ranges::shuffle(faults, random_);
      strike(faults[struck % faults.size()]);
    }
    writers.join();
    awaitPublished(revokeAnother());
    const Sampler::Tally tally = sampler.stop();
    const std::size_t missing = countMissing(writers.batches(), total);

    std::cout << total << " revocations, election " << (zookeeper_ ? "on" : "off") << ": " << struck
              << " faults; " << refused_puts_ << " of " << held_puts_ << " held PUTs seen refused; "
              << tally.revoked << " sampled answers revoked, " << tally.valid << " valid, "
              << tally.errors << " errors; " << missing << " missing" << std::endl;
    CHECK(missing == 0);
    CHECK(tally.valid == 0);
    CHECK(tally.revoked >= total / 2);
    CHECK(refused_puts_ > 0);
    for (const auto& candidate : candidates_) CHECK(stop(*candidate) == 0);
  }

 private:
  void strike(Fault fault) {
    pause(300ms);
    // A chunk's name starts with its year.
    if (fault == Fault::hold_chunk) return holdPut("2");
    if (fault == Fault::hold_head) return holdPut("head");

    // Just after a PUT sets out, so that the victim is a leader in the middle of a round.
    Candidate& victim = catchAtPut("");
    victim.relay.thaw();
    pause(20ms);
    if (fault == Fault::freeze) {
      victim.process->freeze();
      pause(2500ms);
      victim.process->thaw();
    } else if (fault == Fault::kill) {
      victim.process->kill();
      pause(1500ms);
      victim.restart();
    } else {
      for (const auto& candidate : candidates_) candidate->process->kill();
      for (const auto& candidate : candidates_) candidate->restart();
    }
  }

  /// A leader falls asleep with its PUT on the way, which arrives after a successor has published.
  void holdPut(const std::string& name) {
    Candidate& sleeper = catchAtPut(name);
    sleeper.process->freeze();
    awaitPublished(revokeAnother());

    sleeper.relay.record();
    sleeper.relay.thaw();
    // The sleeper may still owe a part of the body, and then there is no answer until it wakes.
    const auto answered = [&](const char* status) {
      return contains(sleeper.relay.transcript().replies, std::string("HTTP/1.1 ") + status);
    };
    ++held_puts_;
    if (eventually([&] { return answered("2") || answered("412"); }, 2s)) ++refused_puts_;
    REQUIRE_FALSE(answered("2"));
    sleeper.relay.stopRecording();
    sleeper.process->thaw();
  }

  /// The next publisher to PUT an object whose name starts so. Its relay is left frozen.
  Candidate& catchAtPut(const std::string& name) {
    const std::string request = "PUT " + Bucket::pathOf(name);
    for (const auto& candidate : candidates_) candidate->relay.freezeAt(request);
    revokeAnother();
    const auto caught = [&] {
      return std::ranges::find_if(candidates_, [](auto& each) { return each->relay.frozen(); });
    };
    REQUIRE(eventually([&] { return caught() != candidates_.end(); }));
    Candidate& first = **caught();
    for (const auto& candidate : candidates_) {
      if (candidate.get() != &first) candidate->relay.thaw();
    }
    return first;
  }

  /// Gives the publishers something to write, whatever the writers do.
  const Batch& revokeAnother() {
    const std::size_t user = first_extra_user + extras_.size();
    return extras_.emplace_back(Batch{user, 1, *writer_.revoke(usersFrom(seed_, user, 1))});
  }

  void awaitPublished(const Batch& batch) const {
    REQUIRE(eventually([&] { return allRevoked(*gateway_, seed_, batch.first, 1, batch.stamp); }));
  }

  /// Asks the gateway that watched the run, and one that starts now.
  [[nodiscard]] std::size_t countMissing(std::vector<Batch> batches, std::size_t total) const {
    std::ranges::copy(extras_, std::back_inserter(batches));
    const Client newcomer = *Client::connect(site_.chunksOnly());
    std::size_t found = 0;
    std::size_t overreaching = 0;
    for (const auto& [first, count, stamp] : batches) {
      for (std::size_t user = first; user < first + count; ++user) {
        if (allRevoked(*gateway_, seed_, user, 1, stamp) &&
            allRevoked(newcomer, seed_, user, 1, stamp)) {
          ++found;
        }
      }
      if (allRevoked(newcomer, seed_, first, 1, Stamp(stamp.micros() + 1))) ++overreaching;
    }
    CHECK(overreaching == 0);
    return total + extras_.size() - found;
  }

  static int stop(Candidate& candidate) {
    stack::Process& process = candidate.process.value();
    process.waitUntilReady([&] { return contains(process.errors(), "publishing to"); });
    return process.stop();
  }

  void pause(std::chrono::microseconds longest) {
    std::uniform_int_distribution<std::int64_t> micros(0, longest.count());
    std::this_thread::sleep_for(std::chrono::microseconds(micros(random_)));
  }

  static constexpr std::size_t first_extra_user = 500'000'000;

  std::uint64_t seed_;
  std::mt19937_64 random_;
  Site site_;
  Client writer_ = site_.writer();
  std::optional<stack::ZooKeeperServer> zookeeper_;
  std::array<std::unique_ptr<Candidate>, 3> candidates_;
  std::unique_ptr<Client> gateway_;
  std::vector<Batch> extras_;
  std::size_t held_puts_ = 0;
  std::size_t refused_puts_ = 0;
};

TEST_CASE("publishers that are killed and frozen lose nothing") {
  if (!test::haveMinio()) return;
  Trial(chooseSeed(), GENERATE(true, false)).run(10'000, 3s);
}

TEST_CASE("publishers that are killed and frozen lose nothing of a million", "[.][full]") {
  Trial(chooseSeed(), GENERATE(true, false)).run(1'000'000, 60s);
}

}  // namespace
}  // namespace lanyard::fleet
