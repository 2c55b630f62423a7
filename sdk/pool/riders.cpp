#include "pool/riders.hpp"

#include "node/refusal.hpp"

namespace lanyard::pool {
namespace {

constexpr std::size_t most_riders = 63;
// A rider has its carrier's deadline, and may lose this much of its own.
constexpr int lost_share_of_timeout = 1000;

void giveOutcome(Call& call, std::string_view outcome, std::string_view error_text) {
  call.reply.clear();
  if (outcome != "E") return resp::appendBulk(call.reply, outcome);
  const std::string refusal = "-" + std::string(error_text) + "\r\n";
  call.error = std::make_unique<Error>(node::describeRefusal(resp::Frame(refusal)));
  call.error->outcome = Outcome::unknown;
}

}  // namespace

bool canRide(const Call& carrier, const Call& rider, std::chrono::milliseconds timeout) {
  return rider.request.shareable && carrier.request.shareable && !carrier.sealed &&
         rider.request.script == carrier.request.script && carrier.riders.size() < most_riders &&
         rider.deadline - carrier.deadline <= Clock::duration(timeout) / lost_share_of_timeout;
}

void shareOutReply(Call& carrier) {
  const std::string outcomes(resp::Frame(carrier.reply).text());
  const std::string_view all = outcomes;
  const std::size_t count = carrier.riders.size() + 1;
  const bool whole = all.size() >= count;
  for (std::size_t place = 0; place < count; ++place) {
    Call& call = place == 0 ? carrier : *carrier.riders[place - 1];
    giveOutcome(call,
                whole        ? all.substr(place, 1)
                : all == "1" ? all
                             : "",
                whole ? all.substr(count) : "");
  }
}

}  // namespace lanyard::pool
