#include "base/bounds.hpp"

#include <string>

#include "lanyard/limits.hpp"

namespace lanyard {

Bounds& Bounds::id(std::string_view what, std::string_view bytes) {
  if (bytes.empty()) refuse(ErrorCode::invalid_argument, std::string(what) + " is empty");
  return atMost(what, bytes.size(), limits::id_bytes);
}

void Bounds::refuse(ErrorCode code, std::string message) {
  if (!error_) error_.emplace(code, std::move(message));
}

void Bounds::refuseSize(std::string_view what, std::size_t size, std::size_t limit,
                        std::string_view unit) {
  refuse(ErrorCode::too_large, std::string(what) + " has " + std::to_string(size) + " " +
                                   std::string(unit) + ", and the limit is " +
                                   std::to_string(limit));
}

}  // namespace lanyard
