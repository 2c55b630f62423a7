#include "journal/arguments.hpp"

#include "base/bounds.hpp"
#include "lanyard/limits.hpp"

namespace lanyard::journal {
namespace {

std::string_view idName(Scope scope) {
  return scope == Scope::user ? "the uid" : scope == Scope::group ? "a group" : "the session id";
}

}  // namespace

std::optional<Error> objectionTo(std::span<const Principal> principals) {
  Bounds bounds;
  bounds.atMost("the revocation", principals.size(), limits::batch_items, "principals");
  std::size_t size = 0;
  for (const Principal& principal : principals) {
    bounds.id(idName(principal.scope()), principal.id());
    size += principal.id().size();
  }
  return bounds.atMost("the revocation", size, limits::call_bytes).error();
}

std::optional<Error> objectionTo(const Token& token) {
  Bounds bounds;
  bounds.atMost("the token", token.groups.size(), limits::batch_items, "groups")
      .id(idName(Scope::user), token.uid)
      .atMost(idName(Scope::session), token.session.size(), limits::id_bytes);
  std::size_t size = token.uid.size() + token.session.size();
  for (const std::string_view group : token.groups) {
    bounds.atMost(idName(Scope::group), group.size(), limits::id_bytes);
    size += group.size();
  }
  // Each id is sent once for each effect.
  return bounds.atMost("the token", size, limits::call_bytes / 2).error();
}

}  // namespace lanyard::journal
