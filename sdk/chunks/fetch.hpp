#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "chunks/chunk.hpp"
#include "chunks/head.hpp"
#include "objects/object_store.hpp"

/// Reading and validating one object. These fail if it cannot be judged or must be left alone: the
/// store did not answer, or the object is of a newer version or under another key.
namespace lanyard::chunks {

/// With neither a value nor a flaw, the object is still at the version that the caller knew.
template <typename Object>
struct Stored {
  std::optional<Object> value{};
  /// It is missing or corrupt, and a publisher may replace it.
  std::optional<Error> flaw{};
  std::string version{};
  std::size_t bytes = 0;
  std::optional<std::chrono::seconds> age{};

  [[nodiscard]] bool unchanged() const { return !value && !flaw; }
};

Result<Stored<Head>> fetchHead(objects::ObjectStore& store, const std::string& known_version);
Result<Stored<Chunk>> fetchChunk(objects::ObjectStore& store, Stamp window, index::DigestKey key,
                                 const std::string& known_version);

/// Why a valid chunk is not the one that `head` vouches for, if it is not.
std::optional<Error> shortfall(const objects::ObjectStore& store, Stamp window, Extent found,
                               Extent least);

}  // namespace lanyard::chunks
