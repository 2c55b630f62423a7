#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "lanyard/result.hpp"
#include "lanyard/revocation.hpp"

namespace lanyard::cli {

/// UTF-8 text with one uid on each line.
class UidFile {
 public:
  /// Checks all of the file, or of standard input for `-`. A regular file is then read a second
  /// time; anything else is kept in memory.
  static Result<UidFile> open(const std::string& path);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// The next users, and none at the end.
  Result<std::vector<Principal>> read(std::size_t most);

 private:
  using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  UidFile(Stream stream, std::string name) : stream_(std::move(stream)), name_(std::move(name)) {}

  Result<void> checkAndRewind();
  /// Empty at the end.
  Result<std::string> nextUid();
  std::string nextLine();
  [[nodiscard]] Error unreadable() const;

  std::vector<char> kept_;  // What `stream_` reads, if the input could be read only once.
  Stream stream_;
  std::string name_;
  std::size_t size_ = 0;
  std::size_t line_number_ = 0;
};

}  // namespace lanyard::cli
