#include "stack/cluster_view.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace lanyard::stack {

ClusterView::ClusterView(std::string_view nodes) {
  enum Field : std::uint8_t { id = 0, flags = 2, primary = 3, config_epoch = 6, slots = 8 };
  const auto number = [](std::string_view text) { return parseNumber<std::size_t>(text).value(); };
  for (const auto line : split(nodes, '\n')) {
    const auto fields = split(trim(line), ' ');
    if (fields.size() < slots) continue;
    const std::string member(fields[id]);
    primary_of[member] = fields[primary] == "-" ? fields[id] : fields[primary];
    for (const auto flag : split(fields[flags], ',')) {
      if (flag.starts_with("fail")) failed.insert(member);
    }
    epoch = std::max(epoch, number(fields[config_epoch]));
    for (const auto range : std::span(fields).subspan(slots)) {
      if (range.starts_with('[')) continue;  // A note that the slot is being moved.
      const auto ends = split(range, '-');
      auto& owned = slots_of[member];
      for (auto slot = number(ends.front()), last = number(ends.back()); slot <= last; ++slot) {
        owned.push_back(slot);
      }
    }
  }
}

}  // namespace lanyard::stack
