#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "objects/environment.hpp"
#include "objects/object_store.hpp"
#include "options/chunks_url.hpp"

/// The two kinds of ObjectStore, and what they share.
namespace lanyard::objects {

/// `folder` ends with a slash. `timeout` bounds the wait for another writer.
std::unique_ptr<ObjectStore> openFolderStore(std::string folder, std::chrono::milliseconds timeout);

Result<std::unique_ptr<ObjectStore>> openS3Store(const ChunksUrl& place, const Options& options,
                                                 const Environment& environment);

/// A name is not empty, has no slash and does not start with a dot. `list` leaves out all others.
bool isObjectName(std::string_view name);

/// Whether a store has been closed. Thread-safe.
class Gate {
 public:
  void close();
  /// Fails if the store is closed.
  [[nodiscard]] Result<void> admit() const;
  /// Also fails if that is not an object's name.
  [[nodiscard]] Result<void> admit(std::string_view name) const;
  /// Sleeps, but fails as soon as the store is closed.
  [[nodiscard]] Result<void> pause(std::chrono::nanoseconds length) const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  bool closed_ = false;  // Guarded by mutex_.
};

}  // namespace lanyard::objects
