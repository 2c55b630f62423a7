#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "lanyard/mock.hpp"
#include "support/catch.hpp"
#include "support/servers.hpp"

namespace lanyard::test {

/// A real server and the mock, which are sent the same commands and must answer alike.
class Twins {
 public:
  explicit Twins(stack::Engine engine, const std::string& user = {},
                 const std::string& password = {})
      : engine_(engine),
        real_server_({.engine = engine, .password = password, .user = user}),
        mock_server_({.user = user, .password = password}) {}

  /// Returns the real server's reply.
  stack::Reply compare(const stack::Command& command) {
    stack::Reply real = real_.call(command);
    const std::string from_real = comparable(command, real.frame());
    const std::string from_mock = comparable(command, mock_.call(command).frame());
    if (from_real != from_mock) {
      std::string words;
      for (const auto& word : command) words += printable(word) + ' ';
      FAIL(words << '\n' << engine_ << ": " << from_real << "\nmock: " << from_mock);
    }
    SUCCEED();
    return real;
  }

  /// One command a line, its words separated by spaces.
  void compareLines(std::string_view lines) {
    for (const auto line : split(trim(lines), '\n')) {
      const auto words = split(trim(line), ' ');
      compare({words.begin(), words.end()});
    }
  }

 private:
  /// Leaves out what servers do not promise: an error's wording, and the order of a hash or KEYS.
  static std::string comparable(const stack::Command& command, resp::Frame reply) {
    if (reply.is(resp::Type::error)) return '-' + std::string(reply.errorWord());
    if (!reply.is(resp::Type::array)) return printable(reply.bytes(), reply.bytes().size());
    std::vector<std::string> items;
    const bool pairs = command[0] == "HGETALL";
    std::size_t index = 0;
    for (const resp::Frame element : reply.elements()) {
      if (!pairs || index++ % 2 == 0) items.emplace_back();
      items.back() += comparable(command, element);
    }
    if (pairs || command[0] == "KEYS") std::ranges::sort(items);
    std::string text = "[";
    for (const auto& item : items) text += item + ' ';
    return text + ']';
  }

  stack::Engine engine_;
  stack::StoreServer real_server_;
  mock::Server mock_server_;
  stack::Shell real_{real_server_.address()};
  stack::Shell mock_{mock_server_.address(0)};
};

}  // namespace lanyard::test
