#include "options/file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

#include "base/text.hpp"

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

}  // namespace lanyard::options
