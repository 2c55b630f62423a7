#include "lanyard/result.hpp"

#include <ostream>

namespace lanyard {

std::ostream& operator<<(std::ostream& out, ErrorCode code) {
  return out << toString(code);
}

std::ostream& operator<<(std::ostream& out, const Error& error) {
  return out << error.code << ": " << error.message;
}

BadResultAccess::BadResultAccess(const Error& error)
    : std::runtime_error(std::string(toString(error.code)) + ": " + error.message),
      error_(std::make_shared<Error>(error)) {}

namespace detail {

ResultState::ResultState(Error error) : error_(std::make_shared<Error>(std::move(error))) {}

void ResultState::throwNoError() {
  throw std::logic_error("error() called on a successful lanyard::Result");
}

void ResultState::throwError() const {
  throw BadResultAccess(*error_);
}

}  // namespace detail
}  // namespace lanyard
