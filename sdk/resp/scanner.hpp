#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lanyard::resp {

/// Finds where each RESP2 value ends in a stream of untrusted bytes. It allocates nothing, does
/// not recurse, and goes on from where it stopped, so a value costs its length however it is cut.
class Scanner {
 public:
  enum class Status : std::uint8_t { complete, incomplete, malformed, too_large };

  struct Progress {
    Status status;
    std::size_t size;  ///< Of the value, when it is complete.
  };

  explicit Scanner(std::size_t max_bytes) noexcept : max_bytes_(max_bytes) {}

  /// `input` starts at the value's first byte. After `incomplete`, pass the same bytes and more;
  /// after `complete`, the bytes that follow the value. The other two are final.
  Progress scan(std::string_view input) noexcept;

 private:
  Status scanElement(std::string_view rest) noexcept;

  std::size_t max_bytes_;
  std::size_t offset_ = 0;
  std::size_t elements_left_ = 1;
};

}  // namespace lanyard::resp
