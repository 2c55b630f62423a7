#include "index/errors.hpp"

#include <string>

#include "lanyard/limits.hpp"

namespace lanyard::index {

const LookupErrors& lookupErrors() {
  static const auto* const errors = new LookupErrors{
      {ErrorCode::invalid_argument, "the uid is empty; pass the id of the token's user"},
      {ErrorCode::too_large, "a uid, group or session id is longer than the limit of " +
                                 std::to_string(limits::id_bytes) + " bytes"},
      {ErrorCode::stale,
       "the revocation index is not known to be up to date; call verify or refuse the request, "
       "and check that the option feed is on, and that the journal is reachable or the chunks are "
       "being published"},
      {ErrorCode::needs_verify,
       "the token was last checked before the oldest revocations in memory; call verify and keep "
       "the checked_at that it returns with the token"}};
  return *errors;
}

}  // namespace lanyard::index
