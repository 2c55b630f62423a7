#include "commands/words.hpp"

#include <array>
#include <charconv>

#include "base/text.hpp"
#include "commands/call.hpp"

namespace lanyard::mock {
namespace {

void appendLine(std::string& out, char marker, std::string_view text) {
  out += marker;
  for (const char letter : text) out += letter == '\r' || letter == '\n' ? ' ' : letter;
  out += "\r\n";
}

}  // namespace

std::string upperCase(std::string_view word) {
  std::string upper(word);
  for (char& letter : upper) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return upper;
}

void refuseSyntax() {
  throw Refusal("ERR syntax error");
}

void refuseWordCount() {
  throw Refusal("ERR wrong number of arguments");
}

std::int64_t readInteger(std::string_view word) {
  const auto number = parseNumber<std::int64_t>(word);
  const bool padded = word.starts_with("-0") || (word.starts_with('0') && word.size() > 1);
  if (!number || padded) throw Refusal("ERR not a 64-bit integer: " + printable(word));
  return *number;
}

std::chrono::milliseconds readTimeout(std::string_view word) {
  const std::int64_t timeout = readInteger(word);
  if (timeout < 0) throw Refusal("ERR the timeout is negative");
  return std::chrono::milliseconds(timeout);
}

void checkFlushMode(Words arguments) {
  if (arguments.empty()) return;
  const std::string mode = upperCase(arguments[0]);
  if (arguments.size() > 1 || (mode != "SYNC" && mode != "ASYNC")) refuseSyntax();
}

std::string formatDouble(double number) {
  std::array<char, 32> text{};
  char* const start = text.data();
  return {start,
          std::to_chars(start, start + text.size(), number, std::chars_format::general, 17).ptr};
}

void appendStatus(std::string& out, std::string_view text) {
  appendLine(out, '+', text);
}

void appendError(std::string& out, std::string_view text) {
  appendLine(out, '-', text);
}

}  // namespace lanyard::mock
