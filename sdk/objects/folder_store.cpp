#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/clock.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "objects/sha256.hpp"
#include "objects/stores.hpp"

// A version is the SHA-256 of the bytes: inode numbers are reused, and file times are coarse.

namespace lanyard::objects {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_object = std::size_t{1} << 30U;
constexpr std::size_t block_size = std::size_t{256} << 10U;
constexpr std::chrono::milliseconds lock_poll(2);
constexpr std::string_view lock_name = ".lock";
constexpr std::string_view draft_prefix = ".draft-";

/// Carries a failure out to the public method, which returns it.
struct Failure {
  Error error;
};

[[noreturn]] void fail(const char* action, const std::string& path, int number = errno) {
  const bool forbidden = number == EACCES || number == EPERM;
  throw Failure{{forbidden ? ErrorCode::authentication : ErrorCode::unavailable,
                 "cannot " + std::string(action) + ' ' + printable(path) + ": " +
                     std::generic_category().message(number)}};
}

void require(const Result<void>& step) {
  if (!step.ok()) throw Failure{step.error()};
}

template <typename Body>
auto attempt(Body body) -> Result<decltype(body())> {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return {};
    } else {
      return body();
    }
  } catch (const Failure& failure) {
    return failure.error;
  }
}

class File {
 public:
  /// Without O_NONBLOCK, a named pipe in an object's place would block the open for ever.
  File(std::string path, int flags)
      : path_(std::move(path)),
        descriptor_(::open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {
    if (descriptor_ < 0 && (errno != ENOENT || (flags & (O_CREAT | O_DIRECTORY)) != 0)) {
      fail("open", path_);
    }
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    // Closing alone would leave it locked if the process has forked meanwhile.
    if (locked_) ::flock(descriptor_, LOCK_UN);
    if (exists()) ::close(descriptor_);
  }

  [[nodiscard]] bool exists() const { return descriptor_ >= 0; }

  [[nodiscard]] struct stat status() const {
    struct stat found{};
    if (::fstat(descriptor_, &found) != 0) fail("read", path_);
    if (!S_ISREG(found.st_mode)) {
      throw Failure{{ErrorCode::unavailable, printable(path_) + " is not a regular file"}};
    }
    return found;
  }

  /// Fewer than `size` bytes only at the end of the file.
  [[nodiscard]] std::string read(std::size_t size) const {
    std::string bytes(size, '\0');
    std::size_t filled = 0;
    while (filled < size) {
      const ssize_t count = ::read(descriptor_, &bytes[filled], size - filled);
      if (count == 0) break;
      if (count < 0 && errno != EINTR) fail("read", path_);
      if (count > 0) filled += static_cast<std::size_t>(count);
    }
    bytes.resize(filled);
    return bytes;
  }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) fail("write", path_);
      if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
  }

  void sync() const {
    if (::fsync(descriptor_) != 0) fail("sync", path_);
  }

  bool tryLock() {
    locked_ = ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
    if (!locked_ && errno != EWOULDBLOCK && errno != EINTR) fail("lock", path_);
    return locked_;
  }

 private:
  std::string path_;
  int descriptor_;
  bool locked_ = false;
};

void syncFolder(const std::string& folder) {
  File(folder, O_RDONLY | O_DIRECTORY).sync();
}

void createFolder(const fs::path& folder) {
  if (::access(folder.c_str(), F_OK) == 0 || !folder.has_relative_path()) return;
  createFolder(folder.parent_path());
  if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) fail("create", folder);
  syncFolder(folder.parent_path());
}

/// Empty for a missing file. Holds one block at a time.
std::string versionOf(const File& file) {
  if (!file.exists()) return {};
  const auto status = file.status();
  // No writer of ours made such a file, and reading it could take minutes.
  if (std::cmp_greater(status.st_size, largest_object)) {
    return std::to_string(status.st_size) + '@' + std::to_string(status.st_ctim.tv_sec) + '.' +
           std::to_string(status.st_ctim.tv_nsec);
  }
  Sha256 digest;
  for (auto block = file.read(block_size); !block.empty(); block = file.read(block_size)) {
    digest.add(block);
  }
  return digest.finish();
}

std::chrono::seconds ageOf(const struct stat& status) {
  using std::chrono::seconds;
  const auto written = std::chrono::sys_seconds(seconds(status.st_mtim.tv_sec + 1));
  return std::max(seconds(0),
                  std::chrono::floor<seconds>(std::chrono::system_clock::now()) - written);
}

class FolderStore final : public ObjectStore {
 public:
  FolderStore(std::string folder, std::chrono::milliseconds timeout)
      : folder_(std::move(folder)), timeout_(timeout) {}

  Result<Fetched> get(const std::string& name, const std::string& known_version,
                      std::size_t max_bytes) override {
    return attempt([&] {
      require(gate_.admit(name));
      Fetched fetched = read(name, std::min(max_bytes, largest_object));
      if (!known_version.empty() && fetched.version == known_version) {
        return Fetched{
            .status = Fetched::Status::unchanged, .version = known_version, .age = fetched.age};
      }
      return fetched;
    });
  }

  Result<std::optional<std::string>> put(const std::string& name, std::string_view bytes,
                                         const std::string& expected_version) override {
    if (bytes.size() > largest_object) {
      return Error(ErrorCode::too_large, locate(name) + " would be larger than 1 GiB");
    }
    return attempt([&]() -> std::optional<std::string> {
      require(gate_.admit(name));
      require(createPlace());
      {
        const auto lock = takeLock();
        if (versionOf(File(folder_ + name, O_RDONLY)) != expected_version) return std::nullopt;
        replace(name, bytes);
      }
      return sha256Hex(bytes);
    });
  }

  Result<void> createPlace() override {
    return attempt([&] { createFolder(fs::path(folder_).parent_path()); });
  }

  Result<void> remove(const std::string& name) override {
    return attempt([&] {
      require(gate_.admit(name));
      const std::string path = folder_ + name;
      if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) return;
      const auto lock = takeLock();
      if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail("remove", path);
      syncFolder(folder_);
    });
  }

  Result<std::vector<std::string>> list() override {
    return attempt([&] {
      require(gate_.admit());
      auto names = files();
      std::erase_if(names, [](const std::string& name) { return !isObjectName(name); });
      std::ranges::sort(names);
      return names;
    });
  }

  void close() override { gate_.close(); }

  [[nodiscard]] std::string locate(const std::string& name) const override {
    return "file://" + printable(folder_ + name);
  }

 private:
  [[nodiscard]] Fetched read(const std::string& name, std::size_t max_bytes) const {
    const File file(folder_ + name, O_RDONLY);
    if (!file.exists()) {
      if (::access(folder_.c_str(), F_OK) != 0) fail("open the folder of option chunks,", folder_);
      return {};
    }
    const auto status = file.status();
    Fetched fetched{.status = Fetched::Status::found,
                    .oversized = std::cmp_greater(status.st_size, max_bytes),
                    .age = ageOf(status)};
    if (!fetched.oversized) fetched.bytes = file.read(static_cast<std::size_t>(status.st_size));
    fetched.version = fetched.oversized ? versionOf(file) : sha256Hex(fetched.bytes);
    return fetched;
  }

  [[nodiscard]] std::vector<std::string> files() const {
    std::vector<std::string> names;
    std::error_code problem;
    for (fs::directory_iterator entry(folder_, problem);
         !problem && entry != fs::directory_iterator(); entry.increment(problem)) {
      std::error_code vanished;
      if (entry->is_regular_file(vanished)) names.push_back(entry->path().filename());
    }
    if (problem) fail("list the folder of option chunks,", folder_, problem.value());
    return names;
  }

  /// Excludes other threads and processes. The system releases it if its holder dies.
  [[nodiscard]] std::unique_ptr<File> takeLock() const {
    const Instant deadline = Clock::now() + timeout_;
    auto lock = std::make_unique<File>(folder_ + std::string(lock_name), O_RDWR | O_CREAT);
    while (!lock->tryLock()) {
      if (Clock::now() >= deadline) {
        throw Failure{
            {ErrorCode::timeout, "another writer holds " + locate(std::string(lock_name))}};
      }
      require(gate_.pause(lock_poll));
    }
    return lock;
  }

  /// Needs the lock, under which any other draft is what a dead or failed writer left.
  void replace(const std::string& name, std::string_view bytes) const {
    for (const auto& leftover : files()) {
      if (leftover.starts_with(draft_prefix)) ::unlink((folder_ + leftover).c_str());
    }
    const std::string path = folder_ + name;
    const std::string draft_path =
        folder_ + std::string(draft_prefix) + std::to_string(randomNumber());
    const File draft(draft_path, O_WRONLY | O_CREAT | O_EXCL);
    draft.write(bytes);
    draft.sync();
    if (::rename(draft_path.c_str(), path.c_str()) != 0) fail("replace", path);
    try {
      syncFolder(folder_);
    } catch (Failure& failure) {
      failure.error.outcome = Outcome::unknown;
      throw;
    }
  }

  const std::string folder_;
  const std::chrono::milliseconds timeout_;
  Gate gate_;
};

}  // namespace

std::unique_ptr<ObjectStore> openFolderStore(std::string folder,
                                             std::chrono::milliseconds timeout) {
  return std::make_unique<FolderStore>(std::move(folder), timeout);
}

}  // namespace lanyard::objects
