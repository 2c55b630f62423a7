#include "bench/report.hpp"

#include <iomanip>
#include <iostream>
#include <sstream>
#include <thread>

namespace lanyard::bench {
namespace {

std::string decimal(double number, int places) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(places) << number;
  return text.str();
}

std::string withUnit(double figure, Unit unit) {
  if (unit == Unit::per_second) return decimal(figure / 1000, figure < 10'000 ? 1 : 0) + "k/s";
  const std::string number = decimal(figure, figure < 100 ? 1 : 0);
  if (unit == Unit::bytes) return number + " B";
  if (unit == Unit::millis) return number + " ms";
  return number + (unit == Unit::micros ? " µs" : " ns");
}

}  // namespace

void printHeading(const Settings& settings) {
  std::cout << "Seed " << settings.seed << ", " << std::thread::hardware_concurrency()
            << " cores, the median of " << settings.rounds << " rounds of " << settings.seconds
            << " s.\n\n"
            << "| Work | Lanyard | Peer or baseline | Its figure | Ratio | Target | Result |\n"
            << "|---|--:|---|--:|--:|--:|---|" << std::endl;
}

void print(const Row& row) {
  const bool at_least = row.target.kind == Target::Kind::times_better;
  const bool inverted = at_least && row.unit != Unit::per_second;
  const double ratio = inverted ? row.peer_figure / row.figure : row.figure / row.peer_figure;
  const bool met = at_least ? ratio >= row.target.ratio : ratio <= row.target.ratio;
  std::cout << "| " << row.work << " | " << withUnit(row.figure, row.unit) << " | " << row.peer
            << " | " << withUnit(row.peer_figure, row.unit) << " | " << decimal(ratio, 2) << "× | "
            << (at_least ? "≥ " : "≤ ") << std::setprecision(3) << row.target.ratio << "× | "
            << (met ? "met" : "**missed**") << " |" << std::endl;
}

}  // namespace lanyard::bench
