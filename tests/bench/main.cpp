#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "base/random.hpp"
#include "bench/benchmarks.hpp"
#include "bench/report.hpp"

int main(int argc, char** argv) {
  using namespace lanyard::bench;
  const std::vector<std::pair<std::string, void (*)(const Settings&)>> benchmarks{
      {"many-threads", manyThreads},
      {"three-copies", threeCopies},
      {"get-alone", getAlone},
      {"get-async", getAsync},
      {"index", indexOfOneMillion},
      {"index-large", indexOfTenMillion},
      {"propagation", propagation},
      {"cold-start", coldStart},
      {"cold-start-large", coldStartOfTenMillion},
      {"publisher", publishing},
      {"failover", failover}};

  Settings settings{.seed = lanyard::randomNumber()};
  std::vector<std::string> chosen;
  CLI::App app("Measures Lanyard beside its peers.", "scripts/bench");
  app.add_option("benchmarks", chosen, "Which to run; all but failover by default")
      ->check(CLI::IsMember(benchmarks));
  app.add_option("--seed", settings.seed, "For the inputs; a fresh one by default");
  app.add_option("--rounds", settings.rounds, "How often each contender is measured")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--seconds", settings.seconds, "The length of a round")
      ->check(CLI::Range(0.01, 20.0))
      ->capture_default_str();
  app.add_option("--runs", settings.runs, "How often failover strikes with each fault")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  if (chosen != std::vector<std::string>{"failover"}) printHeading(settings);
  int status = 0;
  for (const auto& [name, run] : benchmarks) {
    if (chosen.empty() ? run == failover : std::ranges::count(chosen, name) == 0) continue;
    try {
      run(settings);
    } catch (const std::exception& error) {
      std::cerr << name << " failed: " << error.what() << '\n';
      status = 1;
    }
  }
  return status;
}
