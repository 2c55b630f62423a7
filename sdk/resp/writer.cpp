#include "resp/writer.hpp"

#include <array>
#include <charconv>

namespace lanyard::resp {
namespace {

constexpr std::size_t longest_number = 20;

}  // namespace

void appendHeader(std::string& out, char marker, std::int64_t number) {
  std::array<char, longest_number + 3> line{marker};
  char* end = std::to_chars(line.data() + 1, line.data() + 1 + longest_number, number).ptr;
  *end++ = '\r';
  *end++ = '\n';
  out.append(line.data(), static_cast<std::size_t>(end - line.data()));
}

void appendArray(std::string& out, std::size_t count) {
  appendHeader(out, '*', static_cast<std::int64_t>(count));
}

void appendBulk(std::string& out, std::string_view bytes) {
  appendJoined(out, {bytes});
}

void appendJoined(std::string& out, std::initializer_list<std::string_view> pieces) {
  std::size_t size = 0;
  for (const auto piece : pieces) size += piece.size();
  appendHeader(out, '$', static_cast<std::int64_t>(size));
  for (const auto piece : pieces) out += piece;
  out += '\r';
  out += '\n';
}

void appendNumber(std::string& out, std::int64_t number) {
  std::array<char, longest_number> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  appendBulk(out, {digits.data(), static_cast<std::size_t>(end - digits.data())});
}

void appendCommand(std::string& out, std::initializer_list<std::string_view> words) {
  appendArray(out, words.size());
  for (const auto word : words) appendBulk(out, word);
}

}  // namespace lanyard::resp
