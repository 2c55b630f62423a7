#include "node/questions.hpp"

#include "resp/writer.hpp"

namespace lanyard::node {

void Questions::ask(std::initializer_list<std::string_view> command, Answer answer) {
  Question& question = open_[++asked_];
  resp::appendCommand(question.command, command);
  question.answer = std::move(answer);
  connection_.send({.request = asked_});
}

bool Questions::encode(Node& /*node*/, const Ticket& ticket, std::string& out) {
  out += open_.at(ticket.request).command;
  return true;
}

void Questions::onReply(Node& /*node*/, const Ticket& ticket, resp::Frame reply,
                        bool /*guard_passed*/) {
  open_.extract(ticket.request).mapped().answer(reply);
}

void Questions::onLost(Node& /*node*/, const Ticket& ticket, const Error& cause) {
  open_.extract(ticket.request).mapped().answer(cause);
}

}  // namespace lanyard::node
