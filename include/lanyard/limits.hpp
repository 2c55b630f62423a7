#pragma once

#include <chrono>
#include <cstddef>

/// A call past one of these fails at once with ErrorCode::too_large, and changes nothing.
namespace lanyard::limits {

/// A uid, a service, a group or a session id.
inline constexpr std::size_t id_bytes = 1024;
inline constexpr std::size_t key_bytes = 4096;
inline constexpr std::size_t value_bytes = std::size_t{16} << 20U;
/// Everything that one call sends.
inline constexpr std::size_t call_bytes = std::size_t{64} << 20U;
/// Everything that one call receives, so also the largest record that can be read whole.
inline constexpr std::size_t reply_bytes = std::size_t{512} << 20U;
/// Changes in one `update`, principals in one `revoke`, or groups in one `verify`.
inline constexpr std::size_t batch_items = 100'000;
inline constexpr std::chrono::years ttl{100};

}  // namespace lanyard::limits
