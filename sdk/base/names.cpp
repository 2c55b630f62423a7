#include "lanyard/monitoring.hpp"
#include "lanyard/result.hpp"
#include "lanyard/revocation.hpp"

namespace lanyard {

std::string_view toString(ErrorCode code) noexcept {
  switch (code) {
    case ErrorCode::invalid_option:
      return "invalid_option";
    case ErrorCode::invalid_argument:
      return "invalid_argument";
    case ErrorCode::too_large:
      return "too_large";
    case ErrorCode::unavailable:
      return "unavailable";
    case ErrorCode::timeout:
      return "timeout";
    case ErrorCode::overloaded:
      return "overloaded";
    case ErrorCode::authentication:
      return "authentication";
    case ErrorCode::tls:
      return "tls";
    case ErrorCode::protocol:
      return "protocol";
    case ErrorCode::unsafe_store:
      return "unsafe_store";
    case ErrorCode::conflict:
      return "conflict";
    case ErrorCode::too_few_copies:
      return "too_few_copies";
    case ErrorCode::store:
      return "store";
    case ErrorCode::stale:
      return "stale";
    case ErrorCode::needs_verify:
      return "needs_verify";
    case ErrorCode::cancelled:
      return "cancelled";
    case ErrorCode::closed:
      return "closed";
  }
  return "invalid";
}

std::string_view toString(Verdict verdict) noexcept {
  switch (verdict) {
    case Verdict::valid:
      return "valid";
    case Verdict::needs_refresh:
      return "needs_refresh";
    case Verdict::logged_out:
      return "logged_out";
  }
  return "invalid";
}

std::string_view toString(LogLevel level) noexcept {
  switch (level) {
    case LogLevel::debug:
      return "debug";
    case LogLevel::info:
      return "info";
    case LogLevel::warning:
      return "warning";
    case LogLevel::error:
      return "error";
  }
  return "invalid";
}

std::string_view toString(NodeState state) noexcept {
  switch (state) {
    case NodeState::joining:
      return "joining";
    case NodeState::healthy:
      return "healthy";
    case NodeState::unhealthy:
      return "unhealthy";
    case NodeState::draining:
      return "draining";
    case NodeState::removed:
      return "removed";
  }
  return "invalid";
}

std::string_view toString(NodeRole role) noexcept {
  switch (role) {
    case NodeRole::unknown:
      return "unknown";
    case NodeRole::primary:
      return "primary";
    case NodeRole::replica:
      return "replica";
    case NodeRole::front:
      return "front";
  }
  return "invalid";
}

}  // namespace lanyard
