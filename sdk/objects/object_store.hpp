#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanyard/options.hpp"

namespace lanyard::objects {

struct Fetched {
  enum class Status : std::uint8_t { found, unchanged, missing };

  Status status = Status::missing;
  std::string bytes{};
  /// Opaque. Equal bytes may have equal versions. Also set when the object is `oversized`.
  std::string version{};
  /// Over the size asked for, so its bytes were not read.
  bool oversized = false;
  /// The least time since it was written, by the store's own clock, if the store tells.
  std::optional<std::chrono::seconds> age{};
};

/// Named objects under one S3 prefix or in one folder, each written whole or not at all. Every
/// method blocks, is thread-safe, retries what may pass, and names the object or the setting in its
/// errors. "Missing" is never a guess: a 403 or a wrong bucket is an error.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  /// `unchanged` if `known_version` is not empty and still the object's.
  virtual Result<Fetched> get(const std::string& name, const std::string& known_version,
                              std::size_t max_bytes) = 0;

  /// Writes the object if it is at `expected_version`, or absent when that is empty, and returns
  /// its new version. Otherwise returns nothing: read it again. That can also follow this very
  /// write, if its first reply was lost.
  virtual Result<std::optional<std::string>> put(const std::string& name, std::string_view bytes,
                                                 const std::string& expected_version) = 0;

  /// Creates a missing folder, as `put` does, for a writer that reads first. A bucket must exist.
  virtual Result<void> createPlace() { return {}; }

  /// Succeeds if it was already gone.
  virtual Result<void> remove(const std::string& name) = 0;
  /// Sorted. For tidying up and inspection; readers never list.
  virtual Result<std::vector<std::string>> list() = 0;

  /// Makes calls in progress, and later ones, fail quickly with ErrorCode::closed.
  virtual void close() = 0;
  /// Such as `s3://bucket/prefix/name`, for messages.
  [[nodiscard]] virtual std::string locate(const std::string& name) const = 0;
};

/// For `options.chunks`. Does no network I/O.
Result<std::unique_ptr<ObjectStore>> openObjectStore(const Options& options);

}  // namespace lanyard::objects
