#pragma once

#include <exception>
#include <string>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"
#include "lanyard/result.hpp"

namespace lanyard {

/// Running out of memory or threads must fail the work, not end the process.
template <typename Work>
auto withoutThrowing(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& thrown) {
    return Error(ErrorCode::overloaded, printable(thrown.what()));
  }
}

/// Whether trying again later may succeed with nothing reconfigured.
inline bool isOutage(const Error& error) {
  return error.code == ErrorCode::unavailable || error.code == ErrorCode::timeout ||
         error.code == ErrorCode::too_few_copies;
}

/// Logs when repeated work starts to fail, fails in a new way, and recovers. Being closed is no
/// failure.
class FailureLog {
 public:
  FailureLog(LogSink sink, std::string on_failure, std::string on_recovery)
      : sink_(std::move(sink)),
        on_failure_(std::move(on_failure)),
        on_recovery_(std::move(on_recovery)) {}

  void note(const detail::ResultState& outcome) {
    const auto code = outcome.ok() ? std::nullopt : std::optional(outcome.error().code);
    if (code == ErrorCode::closed || std::exchange(failing_, code) == code) return;
    if (code) {
      log(sink_, LogLevel::warning, on_failure_ + ": " + outcome.error().message);
    } else {
      log(sink_, LogLevel::info, on_recovery_);
    }
  }

 private:
  LogSink sink_;
  std::string on_failure_;
  std::string on_recovery_;
  std::optional<ErrorCode> failing_;
};

}  // namespace lanyard
