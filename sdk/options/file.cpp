#include "options/file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

#include "base/text.hpp"
#include "options/option.hpp"
#include "options/spelling.hpp"

namespace lanyard::options {
namespace {

constexpr std::size_t longest_shown_path = 400;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

Error cannotRead(const std::string& name) {
  const std::string reason = std::generic_category().message(errno);
  return {ErrorCode::invalid_argument, "cannot read " + name + ": " + reason};
}

}  // namespace

Result<std::string> readStream(std::FILE* stream, const std::string& name, std::size_t limit) {
  std::string bytes;
  std::array<char, 4096> block{};
  while (std::feof(stream) == 0) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), stream);
    if (std::ferror(stream) != 0) return cannotRead(name);
    bytes.append(block.data(), size);
    if (bytes.size() > limit) {
      return Error(ErrorCode::too_large,
                   name + " holds more than " + std::to_string(limit) + " bytes");
    }
  }
  return bytes;
}

Result<std::string> readFile(const std::string& path) {
  // What follows an = may be a password, left there by a mistyped separator in a URL.
  const auto shown = std::min(path.find('='), longest_shown_path);
  const std::string name = '"' + printable(path, shown) + '"';
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rbe"));
  if (!file) return cannotRead(name);
  return readStream(file.get(), name, text_limit);
}

Result<std::string> readLine(std::string_view path) {
  const auto content = readFile(std::string(trim(path)));
  if (!content.ok()) return content.error();
  const auto line = trim(withoutBom(*content));
  if (line.empty()) return invalid("the file is empty");
  if (line.find('\0') != std::string_view::npos) return invalid("save the file as UTF-8");
  if (line.find_first_of("\r\n") != std::string_view::npos) {
    return invalid("the file has several lines");
  }
  return std::string(line);
}

}  // namespace lanyard::options
