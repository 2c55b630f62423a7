#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanyard {

/// Names one value. Each part is arbitrary bytes, borrowed until the call returns; only the uid
/// must not be empty.
struct Key {
  Key(std::string_view user, std::string_view service_name, std::string_view key_name) noexcept
      : uid(user), service(service_name), key(key_name) {}

  std::string_view uid;
  std::string_view service;
  std::string_view key;
};

/// Names one record: all the keys that a user has in one service.
struct RecordId {
  RecordId(std::string_view user, std::string_view service_name) noexcept
      : uid(user), service(service_name) {}

  std::string_view uid;
  std::string_view service;
};

/// A record's keys and values. A record exists for as long as it has a key.
using Record = std::map<std::string, std::string, std::less<>>;

/// The lifetime that a write gives to its whole record, counted from that write. Without one, an
/// existing record keeps the expiry it has and a new record is permanent.
using Ttl = std::optional<std::chrono::milliseconds>;

/// The TTL of a record that never expires. Writing with it takes an expiry away.
inline constexpr std::chrono::milliseconds permanent = std::chrono::milliseconds::max();

/// Changes to one record that Client::update makes in a single step, or not at all. Conditions
/// are judged first, on the record as it was; the changes then apply in the order given.
class Changes {
 public:
  enum class Action : std::uint8_t { set, remove, expect_value, expect_absent, expect_record };

  struct Step {
    Action action;
    std::string key;
    std::string value;
  };

  // Not an aggregate: GCC 12 destroys aggregate temporaries twice inside `co_await`.
  Changes() = default;

  Changes& set(std::string_view key, std::string_view value) {
    return add(Action::set, key, value);
  }
  Changes& remove(std::string_view key) { return add(Action::remove, key, {}); }

  /// Condition: the key holds this value, or is absent if given std::nullopt.
  Changes& expect(std::string_view key, std::optional<std::string_view> value) {
    return value ? add(Action::expect_value, key, *value) : add(Action::expect_absent, key, {});
  }

  /// Condition: the record exists. With it a slow request cannot recreate a removed session.
  Changes& expectRecord() { return add(Action::expect_record, {}, {}); }

  [[nodiscard]] const std::vector<Step>& steps() const noexcept { return steps_; }

 private:
  Changes& add(Action action, std::string_view key, std::string_view value) {
    steps_.push_back({action, std::string(key), std::string(value)});
    return *this;
  }

  std::vector<Step> steps_;
};

}  // namespace lanyard
