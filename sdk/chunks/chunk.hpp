#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "index/entry.hpp"
#include "lanyard/result.hpp"

namespace lanyard::chunks {

/// How far one chunk has grown.
struct Extent {
  /// Drawn when the chunk is made from nothing. Counts compare only within one lineage.
  std::uint64_t lineage = 0;
  std::uint64_t count = 0;

  [[nodiscard]] bool covers(const Extent& other) const {
    return lineage == other.lineage && count >= other.count;
  }
  friend bool operator==(const Extent&, const Extent&) = default;
};

/// The revocations of one window, as they are stored. Always valid.
class Chunk {
 public:
  static constexpr std::string_view magic = "LNYDCHNK";
  static constexpr std::size_t header_bytes = 64;
  static constexpr std::size_t most_records = std::size_t{1} << 25U;
  static constexpr std::size_t most_bytes = header_bytes + most_records * sizeof(index::Entry);

  /// An empty one.
  Chunk(Stamp window, std::uint64_t key_fingerprint, std::uint64_t lineage);
  static Result<Chunk> decode(std::string bytes);

  /// The union with entries of this window, which are sorted and distinct.
  [[nodiscard]] Chunk with(std::span<const index::Entry> added) const;

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] Stamp window() const;
  [[nodiscard]] std::uint64_t keyFingerprint() const;
  [[nodiscard]] Extent extent() const;
  [[nodiscard]] std::span<const index::Entry> entries() const;

 private:
  explicit Chunk(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string bytes_;
};

}  // namespace lanyard::chunks
