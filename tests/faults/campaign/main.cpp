#include <CLI/CLI.hpp>
#include <csignal>
#include <deque>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include "base/random.hpp"
#include "faults/campaign/schedule.hpp"
#include "faults/campaign/summary.hpp"

namespace lanyard::campaign {
namespace {

using namespace std::chrono_literals;

constexpr auto warm_up = 1s;
constexpr std::chrono::milliseconds longest_feed_outage = 4s;

struct Settings {
  std::uint64_t seed = randomNumber();
  unsigned faults = 200;
  std::string engine = "valkey";
  std::vector<std::string> kinds = Schedule::kinds();
  std::string max_staleness;
  std::string client = LANYARD_CAMPAIGN_CLIENT;
  std::string keep;
};

void startClients(const Settings& settings, const std::string& url,
                  std::deque<stack::Process>& clients) {
  for (unsigned number = 0; number < client_count; ++number) {
    clients.emplace_back(std::vector<std::string>{settings.client, url, std::to_string(number),
                                                  std::to_string(settings.seed)});
  }
  for (auto& client : clients) client.waitUntilReady([&] { return !client.output().empty(); });
  std::this_thread::sleep_for(warm_up);
}

/// False if the schedule broke off. What was recorded until then is still worth checking.
bool strike(Schedule& schedule, unsigned faults) {
  try {
    for (unsigned number = 1; number <= faults; ++number) {
      const Time start = currentTime();
      const std::string kind = schedule.strikeNext();
      std::cout << "fault " << number << " at " << start.count() << ": " << kind << ", "
                << (currentTime() - start) / 1ms << " ms" << std::endl;
    }
    return true;
  } catch (const std::exception& error) {
    std::cout << "FAILED: the schedule broke off: " << error.what() << std::endl;
    return false;
  }
}

std::vector<History> stopClients(const Settings& settings, std::deque<stack::Process>& clients) {
  for (auto& client : clients) client.signal(SIGTERM);
  std::vector<History> histories;
  for (auto& client : clients) {
    const int exit_code = client.wait();
    const std::string text = client.output();
    if (!settings.keep.empty()) {
      std::filesystem::create_directories(settings.keep);
      std::ofstream file;
      file.exceptions(std::ios::failbit | std::ios::badbit);
      file.open(settings.keep + "/client-" + std::to_string(histories.size()) + ".txt");
      file << text << std::flush;
    }
    if (exit_code != 0) client.fail("exited with " + std::to_string(exit_code));
    histories.push_back(History::parse(text));
  }
  return histories;
}

bool run(const Settings& settings) {
  std::cout << "seed " << settings.seed << ", " << settings.engine << std::endl;
  const std::string query =
      settings.max_staleness.empty() ? "" : "?max_staleness=" + settings.max_staleness;
  Site site(settings.engine == "redis" ? stack::Engine::redis : stack::Engine::valkey);
  const std::string url = site.url() + query;
  const auto max_staleness = Options::fromUrl(url)->max_staleness;

  std::deque<stack::Process> clients;
  startClients(settings, url, clients);
  Schedule schedule(site, settings.seed, settings.kinds,
                    std::min(max_staleness + 2s, longest_feed_outage));
  const bool completed = strike(schedule, settings.faults);
  return summarize(stopClients(settings, clients), max_staleness, std::cout) && completed;
}

}  // namespace
}  // namespace lanyard::campaign

int main(int argc, char** argv) {
  using namespace lanyard::campaign;
  Settings settings;
  CLI::App app("Strikes a Cluster under load, and checks what its clients saw.",
               "scripts/campaign");
  app.add_option("--faults", settings.faults, "How many")->capture_default_str();
  app.add_option("--seed", settings.seed, "For the schedule and the load; a fresh one by default");
  app.add_option("--engine", settings.engine, "The server")
      ->check(CLI::IsMember({"redis", "valkey"}))
      ->capture_default_str();
  app.add_option("--kinds", settings.kinds, "Of faults; all by default")
      ->delimiter(',')
      ->check(CLI::IsMember(Schedule::kinds()));
  app.add_option("--max-staleness", settings.max_staleness, "The clients' option, such as 2s");
  app.add_option("--client", settings.client, "Another build of campaign_client")
      ->check(CLI::ExistingFile);
  app.add_option("--keep", settings.keep, "A folder for the histories");
  try {
    app.parse(argc, argv);
    return run(settings) ? 0 : 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "The campaign could not run: " << error.what() << '\n';
    return 3;
  }
}
