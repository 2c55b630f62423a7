#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index/index.hpp"

namespace lanyard::index {

struct IndexFixture {
  static constexpr DigestKey key{1, 2};

  static void load(Index& target, std::span<const Entry> entries) {
    Loader loader(target);
    loader.add(entries);
    loader.finish();
  }

  void logOut(std::string_view uid, std::int64_t stamp) {
    const Entry entry = index.entry(Scope::user, Effect::log_out, uid, Stamp(stamp));
    index.add({&entry, 1});
  }

  /// Logs out the users named `after + 1` to `last`, each with its number as the stamp.
  [[nodiscard]] std::vector<Entry> logouts(std::int64_t after, std::int64_t last) const {
    std::vector<Entry> entries;
    for (std::int64_t user = after + 1; user <= last; ++user) {
      entries.push_back(
          index.entry(Scope::user, Effect::log_out, std::to_string(user), Stamp(user)));
    }
    return entries;
  }

  void vouch(std::int64_t horizon) {
    index.markComplete(std::chrono::steady_clock::now() + std::chrono::hours(1), Stamp(horizon));
  }

  Index index{key};
};

}  // namespace lanyard::index
