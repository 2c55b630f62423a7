#include "cli/time.hpp"

#include <array>
#include <ctime>
#include <regex>

#include "base/text.hpp"
#include "cli/invocation.hpp"

namespace lanyard::cli {
namespace {

namespace chrono = std::chrono;

constexpr std::size_t longest_time = 80;
/// As seconds this is the year 5138, and as milliseconds 1973.
constexpr std::int64_t too_many_seconds = 100'000'000'000;

chrono::microseconds fraction(std::string digits) {
  digits.resize(6, '0');
  return chrono::microseconds(std::stoi(digits));
}

Result<Stamp> fromUnixSeconds(const std::smatch& parts) {
  const auto seconds = parseNumber<std::int64_t>(parts.str(1));
  if (!seconds || *seconds >= too_many_seconds) {
    return badUsage("is too large for Unix seconds; if it is milliseconds, divide it by 1000");
  }
  return Stamp(chrono::sys_seconds(chrono::seconds(*seconds)) + fraction(parts.str(2)));
}

Result<Stamp> fromCalendar(const std::smatch& parts) {
  enum Part : std::uint8_t { year = 1, month, day, hour, minute, second, decimals, zone, hh, mm };
  if (!parts[zone].matched) return badUsage("has no time zone; add Z or an offset such as +09:00");
  const auto number = [&](Part part) { return parseNumber<int>(parts.str(part)).value_or(0); };

  const auto date = chrono::year(number(year)) / number(month) / number(day);
  if (!date.ok() || number(hour) > 23 || number(minute) > 59 || number(second) > 60 ||
      number(hh) > 23 || number(mm) > 59) {
    return badUsage("is not a date and time that exists");
  }
  const auto offset = chrono::hours(number(hh)) + chrono::minutes(number(mm));
  // Unix time has no leap second; the one before it is the earlier reading.
  const auto local = chrono::sys_days(date) + chrono::hours(number(hour)) +
                     chrono::minutes(number(minute)) +
                     chrono::seconds(std::min(number(second), 59)) + fraction(parts.str(decimals));
  const Stamp stamp(parts.str(zone).starts_with('-') ? local + offset : local - offset);
  if (stamp < Stamp()) return badUsage("is before 1970");
  return stamp;
}

}  // namespace

Result<Stamp> parseTime(std::string_view text) {
  const std::regex unix_seconds(R"((\d+)(?:\.(\d+))?)");
  const std::regex calendar(R"((\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d):(\d\d)(?:[.,](\d+))?)"
                            R"( ?(Z|UTC|[+-](\d\d)(?::?(\d\d))?)?)",
                            std::regex::icase);
  const std::string time(trim(text));
  std::smatch parts;
  if (time.size() <= longest_time) {
    if (std::regex_match(time, parts, unix_seconds)) return fromUnixSeconds(parts);
    if (std::regex_match(time, parts, calendar)) return fromCalendar(parts);
  }
  return badUsage("is neither RFC 3339, such as 2025-03-01T09:30:00Z, nor Unix seconds");
}

std::string formatTime(Stamp stamp) {
  const auto whole = chrono::floor<chrono::seconds>(stamp.time());
  const std::time_t seconds = whole.time_since_epoch().count();
  std::tm calendar{};
  gmtime_r(&seconds, &calendar);
  std::array<char, longest_time> text{};
  const std::size_t size = std::strftime(text.data(), text.size(), "%FT%T.", &calendar);
  const std::string micros = std::to_string((stamp.time() - whole).count());
  return std::string(text.data(), size).append(6 - micros.size(), '0') + micros + 'Z';
}

}  // namespace lanyard::cli
