#include "s3/message.hpp"

#include <iomanip>
#include <locale>
#include <sstream>

#include "base/text.hpp"
#include "options/url_text.hpp"

namespace lanyard::mock::s3 {
namespace {

using options::cut;
using options::unescape;

std::string valueIn(const objects::Headers& values, const std::string& name) {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

}  // namespace

std::string Request::header(const std::string& name) const {
  return valueIn(head.headers, name);
}

std::string Request::parameter(const std::string& name) const {
  return valueIn(head.query, name);
}

std::string Request::bucket() const {
  return std::string(cut(cut(head.path, '/').second, '/').first);
}

std::string Request::key() const {
  return std::string(cut(cut(head.path, '/').second, '/').second);
}

objects::RequestHead readHead(std::string_view method, std::string_view target) {
  const auto [path, query] = cut(target, '?');
  objects::RequestHead head{std::string(method), unescape(path)};
  for (const auto parameter : split(query, '&')) {
    const auto [name, value] = cut(parameter, '=');
    if (!name.empty()) head.query[unescape(name)] = unescape(value);
  }
  return head;
}

std::string element(const std::string& name, std::string_view text) {
  std::string xml = '<' + name + '>';
  for (const char character : text) {
    const bool special = std::string_view("<>&\"'").find(character) != std::string_view::npos;
    xml += special ? "&#" + std::to_string(int{character}) + ';' : std::string(1, character);
  }
  return xml + "</" + name + '>';
}

Reply xmlReply(int status, const std::string& root, const std::string& content) {
  const std::string prologue = R"(<?xml version="1.0" encoding="UTF-8"?>)";
  return {
      status,
      {{"content-type", "application/xml"}},
      std::make_shared<std::string>(prologue + "\n<" + root + '>' + content + "</" + root + '>')};
}

Reply refusal(int status, std::string_view code, const std::string& detail) {
  return xmlReply(status, "Error", element("Code", code) + detail);
}

std::string httpDate(Time time) {
  const std::time_t seconds = Time::clock::to_time_t(time);
  std::tm calendar{};
  gmtime_r(&seconds, &calendar);
  std::ostringstream text;
  text.imbue(std::locale::classic());  // The names are English in any locale.
  text << std::put_time(&calendar, "%a, %d %b %Y %H:%M:%S GMT");
  return text.str();
}

}  // namespace lanyard::mock::s3
