#pragma once

#include <string_view>

#include "lanyard/result.hpp"
#include "resp/frame.hpp"

namespace lanyard::node {

/// A server's error reply as an Error, with what to do about it where that is known.
Error describeRefusal(resp::Frame reply);

/// For a well-formed reply that is not what `command` returns.
Error unexpectedReply(std::string_view command);

}  // namespace lanyard::node
