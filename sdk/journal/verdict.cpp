#include "journal/verdict.hpp"

#include "journal/subject.hpp"

namespace lanyard::journal {

std::vector<std::string> subjectsOf(const Token& token) {
  std::vector<std::string> subjects;
  const auto add = [&subjects](Scope scope, std::string_view id) {
    if (id.empty()) return;
    subjects.push_back(Subject{scope, Effect::log_out, id}.encode());
    subjects.push_back(Subject{scope, Effect::refresh_claims, id}.encode());
  };
  add(Scope::user, token.uid);
  add(Scope::session, token.session);
  for (const std::string_view group : token.groups) add(Scope::group, group);
  return subjects;
}

}  // namespace lanyard::journal
