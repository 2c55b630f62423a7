#include <algorithm>
#include <iomanip>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "bench/benchmarks.hpp"
#include "bench/failover_run.hpp"

namespace lanyard::bench {
namespace {

struct Figure {
  const char* name;
  double Outage::* field;
  std::optional<double> limit;
};

void printFigure(const std::string& fault, const Figure& figure, const std::vector<Outage>& runs) {
  std::vector<double> values;
  values.reserve(runs.size());
  for (const Outage& run : runs) values.push_back(run.*figure.field);
  const double worst = std::ranges::max(values);
  std::cout << "| " << fault << " | " << figure.name << " | " << std::setprecision(4)
            << percentile(values, 0.5) << " | " << worst << " | ";
  if (figure.limit) {
    std::cout << "≤ " << *figure.limit << " | " << (worst <= *figure.limit ? "met" : "**missed**");
  } else {
    std::cout << " | ";
  }
  std::cout << " |" << std::endl;
}

void printFigures(stack::Engine engine, Death death, const std::vector<Outage>& runs) {
  const bool killed = death == Death::kill;
  // No election is this quick. A frozen primary, though, must first be seen to stall.
  const auto read_limit = killed ? std::optional(500.0) : std::nullopt;
  for (const Figure& figure : std::vector<Figure>{
           {"caller errors", &Outage::errors, 0},
           {"lost writes", &Outage::lost_writes, 0},
           {"from the fault to the promotion, ms", &Outage::promotion_ms, {}},
           {"from the promotion until writes resume, ms", &Outage::resumption_ms, 100},
           {"the shard's longest read, ms", &Outage::longest_read_ms, read_limit},
           {"other shards' read p99, during over before", &Outage::read_p99_ratio, 2},
           {"other shards' write p99, during over before", &Outage::write_p99_ratio, 2}}) {
    printFigure(std::string(toString(engine)) + (killed ? ", `kill -9`" : ", `SIGSTOP`"), figure,
                runs);
  }
}

}  // namespace

void failover(const Settings& settings) {
  std::cout << "\nA primary of a 3 × 3 Cluster fails under load, " << settings.runs
            << " times for each fault.\n\n"
            << "| Fault | Figure | Median | Worst | Target | Result |\n|---|---|--:|--:|--:|---|"
            << std::endl;
  for (const auto engine : {stack::Engine::valkey, stack::Engine::redis}) {
    stack::Cluster cluster(engine);
    for (const Death death : {Death::kill, Death::freeze}) {
      std::vector<Outage> runs;
      while (runs.size() < settings.runs) {
        runs.push_back(measureOutage(cluster, death, settings.seed + runs.size()));
      }
      printFigures(engine, death, runs);
    }
  }
}

}  // namespace lanyard::bench
