#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "lanyard/options.hpp"

namespace lanyard::options {

/// What an option's value is in JSON.
enum class Type : std::uint8_t { string, boolean, number, list };

/// How one field of Options is read, checked and shown.
struct Field {
  Type type = Type::string;
  std::string accepts{};  ///< Completes the sentence "It must be ...".
  /// Stores a value given as text. The error's message, often empty, adds to `accepts`.
  std::function<Result<void>(Options&, std::string_view)> parse{};
  std::function<bool(const Options&)> in_range = [](const Options&) { return true; };
  /// The value as `parse` reads it. Empty when unset.
  std::function<std::string(const Options&)> format = [](const Options&) { return std::string(); };
  bool quotable = true;  ///< Whether a refused value may appear in a message.
  bool is_url = false;   ///< Whether the value has percent-escapes of its own.
};

struct Option {
  std::string_view name;
  Field field;
  std::string_view description;

  /// Parses and checks.
  Result<void> set(Options& options, std::string_view value) const;
  [[nodiscard]] Result<void> check(const Options& options) const;
};

inline Error invalid(std::string message) {
  return {ErrorCode::invalid_option, std::move(message)};
}

}  // namespace lanyard::options
