#include "nodes/faults.hpp"

#include <algorithm>
#include <stdexcept>

namespace lanyard::mock {
namespace {

bool meets(const Fault& fault, std::size_t node, Words words) {
  if (fault.node && *fault.node != node) return false;
  const std::string name = upperCase(words[0]);
  const bool named = name == fault.command || (name == "EVALSHA" && fault.command == "EVAL");
  if (!fault.command.empty() && !named) return false;
  return fault.containing.empty() || std::ranges::any_of(words.subspan(1), [&](auto word) {
           return word.find(fault.containing) != std::string_view::npos;
         });
}

}  // namespace

void Faults::add(Fault fault) {
  if (fault.times == 0) throw std::invalid_argument("a fault's times must be at least 1");
  if (fault.action == Action::delay_reply && fault.delay.count() <= 0) {
    throw std::invalid_argument("delay_reply needs a positive delay");
  }
  const bool replies = fault.action == Action::error_reply || fault.action == Action::raw_reply;
  if (replies && fault.text.empty()) {
    throw std::invalid_argument("error_reply and raw_reply need a text");
  }
  fault.command = upperCase(fault.command);
  faults_.push_back(std::move(fault));
}

std::optional<Fault> Faults::take(std::size_t node, Words words) {
  const auto found =
      std::ranges::find_if(faults_, [&](const Fault& fault) { return meets(fault, node, words); });
  if (found == faults_.end()) return std::nullopt;
  Fault fault = *found;
  if (--found->times == 0) faults_.erase(found);
  return fault;
}

}  // namespace lanyard::mock
