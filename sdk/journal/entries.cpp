#include "journal/entries.hpp"

#include "journal/subject.hpp"

namespace lanyard::journal {

std::vector<std::string> packEntries(std::span<const Principal> principals, Effect effect) {
  // The shortest subject takes 5 bytes and 2 of the 8,000 values that Lua's unpack can return.
  constexpr std::size_t entry_bytes = 16'384;
  std::vector<std::string> entries;
  for (const Principal& principal : principals) {
    if (entries.empty() || entries.back().size() >= entry_bytes) entries.emplace_back();
    pack({principal.scope(), effect, principal.id()}, entries.back());
  }
  return entries;
}

}  // namespace lanyard::journal
