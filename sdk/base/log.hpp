#pragma once

#include <string_view>

#include "lanyard/monitoring.hpp"

namespace lanyard {

/// Hands a message to the user's sink, if there is one.
inline void log(const LogSink& sink, LogLevel level, std::string_view message) noexcept {
  try {
    if (sink) sink(level, message);
  } catch (...) {  // NOLINT(bugprone-empty-catch): a failing sink has nowhere to be reported
  }
}

}  // namespace lanyard
