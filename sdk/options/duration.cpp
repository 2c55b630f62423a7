#include "options/duration.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text.hpp"
#include "options/spelling.hpp"

namespace lanyard {
namespace {

struct Unit {
  std::string_view name;
  std::chrono::milliseconds length;
};

constexpr std::array<Unit, 5> units{{{"d", std::chrono::days(1)},
                                     {"h", std::chrono::hours(1)},
                                     {"m", std::chrono::minutes(1)},
                                     {"s", std::chrono::seconds(1)},
                                     {"ms", std::chrono::milliseconds(1)}}};

}  // namespace

std::optional<std::chrono::milliseconds> parseDuration(std::string_view text) {
  text = trim(text);
  std::string digits(text.substr(0, text.find_first_not_of("0123456789.")));
  const auto* const unit =
      std::ranges::find(units, options::canonical(text.substr(digits.size())), &Unit::name);
  if (unit == units.end()) return std::nullopt;

  // Whole numbers throughout, since 1.1 seconds has no exact floating-point form.
  std::size_t decimals = 0;
  if (const auto point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    decimals = digits.size() - point;
  }
  const auto number = parseNumber<std::int64_t>(digits);
  std::int64_t millis = 0;
  if (!number || __builtin_mul_overflow(*number, unit->length.count(), &millis)) {
    return std::nullopt;
  }
  for (; decimals > 0; --decimals, millis /= 10) {
    if (millis % 10 != 0) return std::nullopt;
  }
  return std::chrono::milliseconds(millis);
}

std::string formatDuration(std::chrono::milliseconds duration) {
  if (duration.count() == 0) return "0s";
  const auto* const unit = std::ranges::find_if(
      units, [duration](const Unit& each) { return (duration % each.length).count() == 0; });
  return std::to_string(duration / unit->length).append(unit->name);
}

}  // namespace lanyard
