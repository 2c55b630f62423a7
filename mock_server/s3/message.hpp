#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "objects/signature.hpp"

namespace lanyard::mock::s3 {

using Time = std::chrono::system_clock::time_point;

struct Request {
  objects::RequestHead head;
  std::string body;

  /// Empty if there is none.
  [[nodiscard]] std::string header(const std::string& name) const;
  [[nodiscard]] std::string parameter(const std::string& name) const;
  [[nodiscard]] std::string bucket() const;
  [[nodiscard]] std::string key() const;
};

struct Reply {
  int status = 200;
  objects::Headers headers{};
  std::shared_ptr<const std::string> body{};
};

/// Decodes the target into the head's path and query.
objects::RequestHead readHead(std::string_view method, std::string_view target);

/// `<name>text</name>`, with the text escaped.
std::string element(const std::string& name, std::string_view text);
Reply xmlReply(int status, const std::string& root, const std::string& content);
/// `detail` is further elements.
Reply refusal(int status, std::string_view code, const std::string& detail = {});

std::string httpDate(Time time);

}  // namespace lanyard::mock::s3
