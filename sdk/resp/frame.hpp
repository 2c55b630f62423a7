#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace lanyard::resp {

enum class Type : std::uint8_t { status, error, integer, bulk, array, null };

/// A view of one whole RESP2 value that a Scanner has accepted. Asking for the wrong type is
/// harmless, and gives an empty text, zero or no elements.
class Frame {
 public:
  explicit Frame(std::string_view bytes) noexcept : bytes_(bytes) {}

  [[nodiscard]] std::string_view bytes() const noexcept { return bytes_; }
  [[nodiscard]] Type type() const noexcept;
  [[nodiscard]] bool is(Type wanted) const noexcept { return type() == wanted; }

  /// Of a status, an error or a bulk string.
  [[nodiscard]] std::string_view text() const noexcept;
  [[nodiscard]] std::int64_t integer() const noexcept;
  [[nodiscard]] std::vector<Frame> elements() const;

  /// An error's first word, the only part that is the same on every server.
  [[nodiscard]] std::string_view errorWord() const noexcept;

 private:
  std::string_view bytes_;
};

}  // namespace lanyard::resp
