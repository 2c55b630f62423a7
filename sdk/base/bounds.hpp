#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "lanyard/result.hpp"

namespace lanyard {

/// Checks a call's arguments, and keeps the first thing wrong with them.
class Bounds {
 public:
  Bounds& atMost(std::string_view what, std::size_t size, std::size_t limit,
                 std::string_view unit = "bytes") {
    if (size > limit) refuseSize(what, size, limit, unit);
    return *this;
  }

  /// A uid, a group or a session id: not empty, and within its limit.
  Bounds& id(std::string_view what, std::string_view bytes);
  void refuse(ErrorCode code, std::string message);

  [[nodiscard]] const std::optional<Error>& error() const { return error_; }

 private:
  void refuseSize(std::string_view what, std::size_t size, std::size_t limit,
                  std::string_view unit);

  std::optional<Error> error_;
};

}  // namespace lanyard
