#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace lanyard::resp {

/// Appends a marker, a number and CRLF: `*3`, `$5` or `:42`.
void appendHeader(std::string& out, char marker, std::int64_t number);

/// Starts an array. The caller appends `count` values after it.
void appendArray(std::string& out, std::size_t count);
void appendBulk(std::string& out, std::string_view bytes);
/// One bulk string made of all the pieces.
void appendJoined(std::string& out, std::initializer_list<std::string_view> pieces);
/// A number as a bulk string, which is how commands take it.
void appendNumber(std::string& out, std::int64_t number);
void appendCommand(std::string& out, std::initializer_list<std::string_view> words);

}  // namespace lanyard::resp
