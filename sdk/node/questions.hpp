#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "node/connection.hpp"

namespace lanyard::node {

/// Gets the reply, which may be an error reply, or the reason why none will come.
using Answer = std::function<void(const Result<resp::Frame>&)>;

/// The pool's own questions to one node, on a connection where they never wait behind calls.
class Questions final : Caller {
 public:
  Questions(Context& context, Node& node) : connection_(context, node, *this) {}

  void ask(std::initializer_list<std::string_view> command, Answer answer);
  Connection& connection() { return connection_; }

 private:
  struct Question {
    std::string command;
    Answer answer;
  };

  bool encode(Node& node, const Ticket& ticket, std::string& out) override;
  void onReply(Node& node, const Ticket& ticket, resp::Frame reply, bool guard_passed) override;
  void onLost(Node& node, const Ticket& ticket, const Error& cause) override;

  std::map<std::uint64_t, Question> open_;
  std::uint64_t asked_ = 0;
  Connection connection_;
};

}  // namespace lanyard::node
