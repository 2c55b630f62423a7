#include "resp/scanner.hpp"

#include "base/text.hpp"

namespace lanyard::resp {
namespace {

constexpr std::size_t longest_line = 16'384;

}  // namespace

Scanner::Progress Scanner::scan(std::string_view input) noexcept {
  while (elements_left_ > 0) {
    const Status status = scanElement(input.substr(offset_));
    if (status != Status::complete) return {status, 0};
    if (offset_ > max_bytes_) return {Status::too_large, 0};
    --elements_left_;
  }
  const std::size_t size = offset_;
  offset_ = 0;
  elements_left_ = 1;
  return {Status::complete, size};
}

Scanner::Status Scanner::scanElement(std::string_view rest) noexcept {
  if (rest.empty()) return Status::incomplete;
  const char marker = rest[0];
  const bool is_text = marker == '+' || marker == '-';
  if (!is_text && marker != ':' && marker != '$' && marker != '*') return Status::malformed;

  const std::size_t newline = rest.substr(0, longest_line).find('\n');
  if (newline == std::string_view::npos) {
    return rest.size() < longest_line ? Status::incomplete : Status::malformed;
  }
  if (rest[newline - 1] != '\r') return Status::malformed;
  std::size_t size = newline + 1;

  if (!is_text) {
    const auto digits = rest.substr(1, newline - 2);
    const auto number = parseNumber<std::int64_t>(digits);
    if (!number) return Status::malformed;
    if (marker != ':' && digits != "-1") {
      if (digits[0] == '-') return Status::malformed;
      const auto count = static_cast<std::size_t>(*number);
      if (count > max_bytes_) return Status::too_large;
      if (marker == '*') {
        elements_left_ += count;
      } else {
        size += count + 2;
        if (rest.size() < size) return Status::incomplete;
        if (rest[size - 2] != '\r' || rest[size - 1] != '\n') return Status::malformed;
      }
    }
  }
  offset_ += size;
  return Status::complete;
}

}  // namespace lanyard::resp
