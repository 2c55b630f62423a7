#include "bench/measure.hpp"

#include <algorithm>
#include <filesystem>
#include <future>

#include "stack/process.hpp"

namespace lanyard::bench {
namespace {

double medianOf(const std::vector<Sample>& samples, double Sample::* figure) {
  std::vector<double> values;
  for (const Sample& sample : samples) values.push_back(sample.*figure);
  return percentile(values, 0.5);
}

Sample medianOf(const std::vector<Sample>& rounds) {
  return {medianOf(rounds, &Sample::per_second), medianOf(rounds, &Sample::p99_micros)};
}

/// How many microseconds each call took.
std::vector<double> repeatUntil(Clock::time_point end, const std::function<void()>& step) {
  std::vector<double> latencies;
  for (auto before = Clock::now(); before < end;) {
    step();
    const auto after = Clock::now();
    latencies.push_back(micros(after - before));
    before = after;
  }
  return latencies;
}

}  // namespace

std::vector<Sample> interleave(const Settings& settings, const std::vector<Contender>& contenders) {
  for (const Contender& contender : contenders) contender();
  std::vector<std::vector<Sample>> samples(contenders.size());
  for (std::size_t round = 0; round < settings.rounds; ++round) {
    for (std::size_t turn = 0; turn < contenders.size(); ++turn) {
      const std::size_t next = (round + turn) % contenders.size();
      samples[next].push_back(contenders[next]());
    }
  }
  std::vector<Sample> medians;
  for (const auto& rounds : samples) medians.push_back(medianOf(rounds));
  return medians;
}

std::vector<Sample> surround(const Settings& settings, const Contender& inner,
                             const Contender& outer, Clock::duration aftermath) {
  std::vector<Sample> inner_rounds;
  std::vector<Sample> outer_rounds;
  const auto runOuterUntil = [&](std::size_t rounds) {
    for (const auto end = Clock::now() + aftermath; Clock::now() < end;) outer();
    while (outer_rounds.size() < rounds) outer_rounds.push_back(outer());
  };
  runOuterUntil(settings.rounds / 2);
  for (const auto end = Clock::now() + aftermath; Clock::now() < end;) inner();
  while (inner_rounds.size() < settings.rounds) inner_rounds.push_back(inner());
  runOuterUntil(settings.rounds);
  return {medianOf(inner_rounds), medianOf(outer_rounds)};
}

Sample repeatOnThreads(const Settings& settings, const std::vector<std::function<void()>>& steps) {
  std::vector<std::future<std::vector<double>>> threads;
  std::promise<Clock::time_point> go;
  const std::shared_future<Clock::time_point> end = go.get_future();
  for (const auto& step : steps) {
    threads.push_back(
        std::async(std::launch::async, [end, &step] { return repeatUntil(end.get(), step); }));
  }
  const auto start = Clock::now();
  go.set_value(start + settings.roundTime());
  for (const auto& thread : threads) thread.wait();
  const double elapsed = micros(Clock::now() - start);

  std::vector<double> latencies;
  for (auto& thread : threads) std::ranges::copy(thread.get(), std::back_inserter(latencies));
  return {static_cast<double>(latencies.size()) * 1e6 / elapsed, percentile(latencies, 0.99)};
}

double percentile(std::vector<double> values, double fraction) {
  require(!values.empty(), "nothing was measured; try longer rounds");
  const auto rank = static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size()));
  std::ranges::nth_element(values, values.begin() + rank);
  return values.begin()[rank];
}

stack::StoreSettings storeSettings() {
  // A rewrite would take a core from whichever contender happened to be running.
  return {.engine = stack::Engine::valkey, .config = {"auto-aof-rewrite-percentage 0"}};
}

std::string siblingPath(const std::string& program) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(program);
}

std::string runSibling(std::vector<std::string> arguments, const std::string& input) {
  arguments.front() = siblingPath(arguments.front());
  const auto finished = stack::run(arguments, {.input = input}, std::chrono::minutes(10));
  if (finished.exit_code != 0) throw std::runtime_error(arguments.front() + ": " + finished.errors);
  return finished.output;
}

}  // namespace lanyard::bench
