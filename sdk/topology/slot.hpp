#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lanyard::topology {

using Slot = std::uint16_t;
inline constexpr std::size_t slot_count = 16'384;

/// The Cluster slot of every key with this hash tag.
Slot slotOf(std::string_view hash_tag) noexcept;

}  // namespace lanyard::topology
