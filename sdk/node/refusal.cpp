#include "node/refusal.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace lanyard::node {
namespace {

struct Meaning {
  std::string_view start;
  ErrorCode code;
  std::string_view advice;
};

constexpr std::array meanings{
    Meaning{"NOAUTH", ErrorCode::authentication, "it needs a password"},
    Meaning{"WRONGPASS", ErrorCode::authentication, "the user or password is wrong"},
    Meaning{"ERR AUTH", ErrorCode::authentication, "it has no password, but one was given"},
    Meaning{"NOPERM", ErrorCode::authentication, "its ACL is too narrow for Lanyard"},
    Meaning{"ERR The user executing the script", ErrorCode::authentication,
            "its ACL is too narrow for Lanyard"},
    Meaning{"ERR ACL failure in script", ErrorCode::authentication,
            "its ACL is too narrow for Lanyard"},
    Meaning{"DENIED", ErrorCode::authentication, "it is in protected mode"},
    Meaning{"ERR DB index", ErrorCode::invalid_option, "it has no such database"},
    Meaning{"ERR SELECT", ErrorCode::invalid_option, "it has only database 0"},
    Meaning{"NOREPLICAS", ErrorCode::too_few_copies, "it has too few replicas"},
    Meaning{"OOM", ErrorCode::store, "it is out of memory"},
    Meaning{"MISCONF", ErrorCode::store, "it cannot write to its disk"},
    Meaning{"LOADING", ErrorCode::unavailable, "it is loading its data"},
    Meaning{"BUSY ", ErrorCode::unavailable, "it is stuck in a script"},
    Meaning{"READONLY", ErrorCode::unavailable, "it is a replica"},
    Meaning{"MASTERDOWN", ErrorCode::unavailable, "it is a replica without a primary"},
    Meaning{"UNBLOCKED", ErrorCode::unavailable, "it has just become a replica"},
    Meaning{"CLUSTERDOWN", ErrorCode::unavailable, "its Cluster is not serving the slot"},
    Meaning{"TRYAGAIN", ErrorCode::unavailable, "the slot is being moved"},
    Meaning{"ASK ", ErrorCode::unavailable, "the slot is being moved"},
    Meaning{"MOVED", ErrorCode::unavailable, "the slot is on another node"},
    Meaning{"ERR Script attempted to access a non local key", ErrorCode::unavailable,
            "the slot is being moved"},
    Meaning{"ERR max number of clients", ErrorCode::unavailable, "it has too many clients"},
};

}  // namespace

Error describeRefusal(resp::Frame reply) {
  // An unknown command is echoed with its arguments, which may be a password or a value.
  const auto text = reply.text().substr(0, reply.text().find(", with args"));
  const auto* const known = std::ranges::find_if(
      meanings, [text](const Meaning& meaning) { return text.starts_with(meaning.start); });
  if (known == meanings.end()) return {ErrorCode::store, "it answered: " + printable(text)};
  return {known->code, std::string(known->advice) + " (" + printable(text) + ")"};
}

Error unexpectedReply(std::string_view command) {
  return {ErrorCode::protocol,
          "the reply to " + std::string(command) + " is not what Valkey or Redis would send"};
}

}  // namespace lanyard::node
