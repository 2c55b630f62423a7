#include <algorithm>
#include <cctype>
#include <sstream>

#include "base/log.hpp"
#include "base/text.hpp"
#include "chunks/head.hpp"
#include "chunks/inspect.hpp"
#include "cli/command.hpp"
#include "cli/stop_signals.hpp"
#include "cli/time.hpp"
#include "lanyard/publisher.hpp"
#include "objects/object_store.hpp"
#include "options/ensemble.hpp"
#include "options/validate.hpp"

namespace lanyard::cli {
namespace {

/// Beside the nodes' path, whose children are all taken for nodes. It names the chunks, or else
/// the publishers of one set would wait for those of another.
std::string defaultElection(const Options& options) {
  const auto nodes = options::Ensemble::parse(options.zookeeper);
  if (!nodes) return {};
  std::string set = options.s3_endpoint + options.chunks;
  while (set.ends_with('/')) set.pop_back();
  std::ranges::replace_if(
      set, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-'; }, '_');
  return nodes->toString() + "-publishers/" + set;
}

Result<Answer> publishOnce(Options options) {
  options.election.clear();
  auto publisher = Publisher::connect(options);
  if (!publisher.ok()) return publisher.error();
  const auto complete_until = publisher->publish();
  if (!complete_until.ok()) return complete_until.error();
  return Answer{.output = formatTime(*complete_until) + '\n'};
}

Result<Answer> publishUntilStopped(Options options) {
  if (!options.log) options.log = standardErrorSink(LogLevel::info);
  const StopSignals stop{SIGINT, SIGTERM};
  auto publisher = Publisher::connect(options);
  if (!publisher.ok()) return publisher.error();
  log(options.log, LogLevel::info,
      "publishing to " + printable(options.chunks) +
          (options.election.empty() ? ", with no election"
                                    : " when elected at " + printable(options.election)));
  publisher->start();
  stop.await();
  publisher->close();
  const PublisherStats stats = publisher->stats();
  log(options.log, LogLevel::info,
      "stopped after " + std::to_string(stats.rounds) + " rounds, " +
          std::to_string(stats.records) + " records and " + std::to_string(stats.lost_races) +
          " lost races");
  return Answer();
}

Result<Answer> publish(const Invocation& given) {
  if (given.has("--election") && (given.has("--no-election") || given.has("--once"))) {
    return badUsage("--election goes with neither --no-election nor --once");
  }
  auto options = given.options();
  if (!options.ok()) return options.error();
  if (given.has("--once")) return publishOnce(*options);

  if (given.has("--election")) {
    options->election = given.one("--election");
    if (!options::Ensemble::parse(options->election)) {
      return badUsage("--election must be HOST:PORT[,HOST:PORT]/PATH");
    }
  }
  if (options->election.empty()) options->election = defaultElection(*options);
  if (given.has("--no-election")) options->election.clear();
  return publishUntilStopped(*options);
}

Answer describe(const chunks::Inspection& found, std::chrono::milliseconds max_staleness) {
  const auto age = std::chrono::system_clock::now() - found.complete_until.time();
  std::ostringstream out;
  std::size_t problems = 0;
  out << "head  complete from " << formatTime(found.complete_after) << " to "
      << formatTime(found.complete_until) << "  ";
  if (age > max_staleness) {
    ++problems;
    out << "PROBLEM: " << std::chrono::ceil<std::chrono::seconds>(age).count()
        << " s old, which is past max_staleness; is a publisher running?\n";
  } else {
    out << "ok\n";
  }
  for (const auto& chunk : found.chunks) {
    out << printable(chunk.name) << "  ";
    if (chunk.problem) {
      ++problems;
      out << "PROBLEM: " << chunk.problem->message << '\n';
    } else {
      out << chunk.count << " records  " << chunk.bytes << " bytes  ok\n";
    }
  }
  for (const auto& name : found.strays) out << printable(name) << "  not listed in head\n";
  if (problems == 0) return {.output = out.str()};
  return {.exit = Exit::negative,
          .output = out.str(),
          .remark = std::to_string(problems) + (problems == 1 ? " problem" : " problems")};
}

Result<Answer> inspectChunks(const Invocation& given) {
  const auto options = given.options();
  if (!options.ok()) return options.error();
  if (options->chunks.empty())
    return badUsage("give an s3:// or file:// URL, or the option chunks");
  if (const auto valid = validate(*options); !valid.ok()) return valid.error();
  const auto store = objects::openObjectStore(*options);
  if (!store.ok()) return store.error();
  // A store that cannot be read is a failure. What is wrong in one that can is a finding.
  if (const auto head = (*store)->get(chunks::Head::name, {}, 0); !head.ok()) return head.error();
  const auto found = chunks::inspect(**store);
  if (!found.ok()) return Answer{.exit = Exit::negative, .remark = found.error().message};
  return describe(*found, options->max_staleness);
}

}  // namespace

std::vector<Command> publishingCommands() {
  return {{"publish",
           "Copy revocations from the journal into chunks, until stopped",
           {{"--once", "Publish one round, whoever leads, and print its stamp", Times::any},
            {"--election", "Where in ZooKeeper to elect one publisher. Default: beside a zk:// URL",
             Times::at_most_once, "HOST:PORT/PATH"},
            {"--no-election", "Publish without waiting to be elected", Times::any}},
           publish},
          {"chunks", "List and verify the published chunks", {}, inspectChunks}};
}

}  // namespace lanyard::cli
