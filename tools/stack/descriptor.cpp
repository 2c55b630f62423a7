#include "stack/descriptor.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace lanyard::stack {

void throwSystemError(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), "cannot " + action);
}

Descriptor::Descriptor(int number, const char* action) : number_(number) {
  if (number < 0) throwSystemError(action);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

}  // namespace lanyard::stack
