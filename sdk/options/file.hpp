#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

#include "lanyard/result.hpp"

namespace lanyard::options {

/// The most that a URL, a JSON text or a file that one of them names may hold.
inline constexpr std::size_t text_limit = std::size_t{1} << 20U;

/// The rest of a stream. `name` stands for it in the error, which is `too_large` past `limit`
/// bytes and otherwise `invalid_argument`.
Result<std::string> readStream(std::FILE* stream, const std::string& name, std::size_t limit);

/// A whole file of at most `text_limit` bytes.
Result<std::string> readFile(const std::string& path);

/// The one line of a file, without a byte order mark or the white space around it.
Result<std::string> readLine(std::string_view path);

}  // namespace lanyard::options
