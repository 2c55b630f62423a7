#include "objects/xml.hpp"

#include <charconv>
#include <optional>

namespace lanyard::objects {
namespace {

constexpr auto none = std::string_view::npos;

/// Servers write characters past ASCII as they are.
std::optional<char> entity(std::string_view name) {
  if (name == "amp") return '&';
  if (name == "lt") return '<';
  if (name == "gt") return '>';
  if (name == "quot") return '"';
  if (name == "apos") return '\'';
  if (!name.starts_with('#')) return std::nullopt;
  const bool hexadecimal = name.starts_with("#x");
  name.remove_prefix(hexadecimal ? 2 : 1);
  signed char code = 0;
  const char* const end = name.data() + name.size();
  const auto [stop, failure] = std::from_chars(name.data(), end, code, hexadecimal ? 16 : 10);
  if (failure != std::errc() || stop != end || code <= 0) return std::nullopt;
  return static_cast<char>(code);
}

std::string decode(std::string_view text) {
  constexpr std::size_t longest_entity = 10;
  std::string decoded;
  while (!text.empty()) {
    const auto end = text.starts_with('&') ? text.substr(0, longest_entity).find(';') : none;
    const auto character = end == none ? std::nullopt : entity(text.substr(1, end - 1));
    decoded += character.value_or(text.front());
    text.remove_prefix(character ? end + 1 : 1);
  }
  return decoded;
}

}  // namespace

std::vector<std::string> xmlTexts(std::string_view xml, std::string_view name) {
  const std::string opening = '<' + std::string(name) + '>';
  const std::string closing = "</" + std::string(name) + '>';
  std::vector<std::string> texts;
  for (auto start = xml.find(opening); start != none; start = xml.find(opening)) {
    xml.remove_prefix(start + opening.size());
    const auto end = xml.find(closing);
    if (end == none) break;
    texts.push_back(decode(xml.substr(0, end)));
    xml.remove_prefix(end);
  }
  return texts;
}

std::string xmlText(std::string_view xml, std::string_view name) {
  auto texts = xmlTexts(xml, name);
  return texts.empty() ? std::string() : std::move(texts.front());
}

}  // namespace lanyard::objects
