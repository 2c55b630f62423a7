#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace lanyard::stack {

/// A private folder, removed with all that it holds by the destructor, or when this process dies.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  /// The path of a file in the folder.
  [[nodiscard]] std::string file(std::string_view name) const { return path_ / name; }
  /// Creates or replaces a file, and returns its path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

std::string readFile(const std::filesystem::path& path);

/// Where PATH has the program, if it does.
std::optional<std::string> findProgram(std::string_view name);

}  // namespace lanyard::stack
