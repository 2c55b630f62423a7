#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "resp/writer.hpp"

// Reading a request's words and writing replies, the way a real server does.
namespace lanyard::mock {

using Words = std::span<const std::string_view>;

inline constexpr std::string_view ok_reply = "+OK\r\n";
inline constexpr std::string_view null_reply = "$-1\r\n";
inline constexpr std::string_view null_array_reply = "*-1\r\n";

std::string upperCase(std::string_view word);

// These throw a Refusal.
[[noreturn]] void refuseSyntax();
[[noreturn]] void refuseWordCount();
std::int64_t readInteger(std::string_view word);
std::chrono::milliseconds readTimeout(std::string_view word);
void checkFlushMode(Words arguments);

/// With 17 significant digits.
std::string formatDouble(double number);

void appendInteger(std::string& out, std::integral auto number) {
  resp::appendHeader(out, ':', static_cast<std::int64_t>(number));
}
// Line breaks in the text become spaces.
void appendStatus(std::string& out, std::string_view text);
void appendError(std::string& out, std::string_view text);

}  // namespace lanyard::mock
