#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>

#include "store/sorted_set.hpp"
#include "store/stream.hpp"

namespace lanyard::mock {

using Hash = std::map<std::string, std::string, std::less<>>;
using Value = std::variant<std::string, Hash, SortedSet, Stream>;
/// Since the Unix epoch.
using Expiry = std::optional<std::chrono::milliseconds>;

/// One database. Keys leave when `expire` is called, never as a side effect of a look-up.
class Keyspace {
 public:
  struct Entry {
    Value value;
    Expiry expiry;  ///< Change it only through setExpiry.
  };

  struct KeyHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Entries = std::unordered_map<std::string, Entry, KeyHash, std::equal_to<>>;

  Keyspace() = default;
  Keyspace(const Keyspace& other);
  Keyspace& operator=(const Keyspace&) = delete;

  [[nodiscard]] const Entries& entries() const { return entries_; }
  [[nodiscard]] Entry* find(std::string_view key);
  /// A new key holds an empty string.
  Entry& findOrAdd(std::string_view key);
  bool erase(std::string_view key);

  /// The key must exist.
  void setExpiry(std::string_view key, Expiry expiry);
  /// Removes the keys whose expiry is before `now`.
  void expire(std::chrono::milliseconds now);

 private:
  Entries entries_;
  std::set<std::pair<std::chrono::milliseconds, std::string_view>> expiries_;  // Views of entries_.
};

}  // namespace lanyard::mock
