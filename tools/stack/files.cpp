#include "stack/files.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "stack/spawn.hpp"

namespace lanyard::stack {
namespace {

std::filesystem::path makeFolderIn(const std::filesystem::path& parent) {
  std::string path = parent / "lanyard-XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) throwSystemError("make a folder in " + parent.string());
  return path;
}

const std::filesystem::path& rootFolder() {
  static const auto root = makeFolderIn(absolute(std::filesystem::temp_directory_path()));
  // A server that is being killed at the same moment can add a file under the first attempt.
  static const Keeper keeper(R"(rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; })", root);
  return root;
}

}  // namespace

TempFolder::TempFolder() : path_(makeFolderIn(rootFolder())) {}

TempFolder::~TempFolder() {
  std::error_code left_to_the_keeper;
  std::filesystem::remove_all(path_, left_to_the_keeper);
}

std::string TempFolder::write(std::string_view name, std::string_view contents) const {
  std::string path = file(name);
  if (!(std::ofstream(path, std::ios::binary) << contents << std::flush)) {
    throwSystemError("write " + path);
  }
  return path;
}

std::string readFile(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throwSystemError("read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

std::optional<std::string> findProgram(std::string_view name) {
  const char* const folders = std::getenv("PATH");
  for (const auto folder : split(folders != nullptr ? folders : "", ':')) {
    auto path = std::filesystem::path(folder) / name;
    if (::access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace lanyard::stack
