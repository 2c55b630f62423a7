#pragma once

#include <string>
#include <utility>

namespace lanyard::stack {

/// Throws std::system_error from errno.
[[noreturn]] void throwSystemError(const std::string& action);

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() noexcept = default;
  /// Takes what a system call returned, and throws if that was a failure.
  Descriptor(int number, const char* action);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const noexcept { return number_; }

 private:
  int number_ = -1;
};

}  // namespace lanyard::stack
