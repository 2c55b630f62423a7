#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lanyard/result.hpp"
#include "lanyard/revocation.hpp"
#include "objects/object_store.hpp"

namespace lanyard::chunks {

struct ChunkStatus {
  std::string name{};
  Stamp window_start{};
  std::uint64_t least_count = 0;  ///< As head lists it.
  std::uint64_t count = 0;
  std::size_t bytes = 0;
  std::optional<Error> problem{};  ///< Why a client would not accept it.
};

struct Inspection {
  Stamp complete_after{};
  Stamp complete_until{};
  std::vector<ChunkStatus> chunks{};
  /// The names of the objects that head does not list, such as chunks that have just expired.
  std::vector<std::string> strays{};
};

/// Reads and validates head and each chunk that it lists. Fails if there is no valid head.
Result<Inspection> inspect(objects::ObjectStore& store);

}  // namespace lanyard::chunks
