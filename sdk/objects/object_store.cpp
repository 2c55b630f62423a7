#include "objects/object_store.hpp"

#include "base/text.hpp"
#include "objects/stores.hpp"

namespace lanyard::objects {
namespace {

Result<void> unlessClosed(bool closed) {
  if (closed) return Error(ErrorCode::closed, "the store of chunks is closed");
  return {};
}

}  // namespace

bool isObjectName(std::string_view name) {
  return !name.empty() && !name.starts_with('.') && name.find('/') == std::string_view::npos &&
         name.find('\0') == std::string_view::npos;
}

void Gate::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

Result<void> Gate::admit() const {
  const std::lock_guard lock(mutex_);
  return unlessClosed(closed_);
}

Result<void> Gate::admit(std::string_view name) const {
  if (isObjectName(name)) return admit();
  return Error(ErrorCode::invalid_argument, '"' + printable(name) + "\" cannot name an object");
}

Result<void> Gate::pause(std::chrono::nanoseconds length) const {
  std::unique_lock lock(mutex_);
  return unlessClosed(changed_.wait_for(lock, length, [this] { return closed_; }));
}

Result<std::unique_ptr<ObjectStore>> openObjectStore(const Options& options) {
  if (options.chunks.empty()) return Error(ErrorCode::invalid_option, "option chunks is not set");
  const auto place = parseChunksUrl(options.chunks);
  if (!place.ok()) {
    return Error(ErrorCode::invalid_option, "option chunks: " + place.error().message);
  }
  if (place->bucket.empty()) return openFolderStore(place->path, options.timeout);
  return openS3Store(*place, options, Environment::ofProcess());
}

}  // namespace lanyard::objects
