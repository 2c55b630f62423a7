#include "pool/testimony.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace lanyard::pool {
namespace {

std::vector<std::pair<std::string_view, std::string_view>> sortedPairs(resp::Frame reply) {
  const auto elements = reply.elements();
  std::vector<std::pair<std::string_view, std::string_view>> pairs;
  for (std::size_t index = 0; index + 1 < elements.size(); index += 2) {
    pairs.emplace_back(elements[index].bytes(), elements[index + 1].bytes());
  }
  std::ranges::sort(pairs);
  return pairs;
}

}  // namespace

bool isFinding(resp::Frame reply) {
  return !reply.is(resp::Type::null) && reply.bytes() != "*0\r\n";
}

bool agree(Access access, resp::Frame one, resp::Frame other) {
  if (one.bytes() == other.bytes()) return true;
  return access == Access::witnessed_read_of_pairs && one.bytes().size() == other.bytes().size() &&
         sortedPairs(one) == sortedPairs(other);
}

}  // namespace lanyard::pool
