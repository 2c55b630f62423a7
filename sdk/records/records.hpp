#pragma once

#include <chrono>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "lanyard/records.hpp"
#include "pool/request.hpp"
#include "records/update.hpp"

namespace lanyard::records {

/// Turns each of Client's calls on records into an operation for the pool.
class Records {
 public:
  template <typename T>
  using Operation = pool::Operation<T>;
  using Value = std::optional<std::string>;

  explicit Records(std::string key_prefix) : key_prefix_(std::move(key_prefix)) {}

  [[nodiscard]] Operation<Value> get(Key key) const;
  [[nodiscard]] Operation<void> set(Key key, std::string_view value, Ttl ttl) const;
  [[nodiscard]] Operation<bool> replace(Key key, std::string_view value, Ttl ttl) const;
  [[nodiscard]] Operation<bool> remove(Key key) const;
  [[nodiscard]] Operation<bool> compareAndSet(Key key, std::optional<std::string_view> expected,
                                              std::string_view value, Ttl ttl) const;

  [[nodiscard]] Operation<Record> getRecord(RecordId record) const;
  [[nodiscard]] Operation<bool> update(RecordId record, const Changes& changes, Ttl ttl) const;
  [[nodiscard]] Operation<bool> removeRecord(RecordId record) const;

  [[nodiscard]] Operation<bool> touch(RecordId record, std::chrono::milliseconds ttl) const;
  [[nodiscard]] Operation<Value> getAndTouch(Key key, std::chrono::milliseconds ttl) const;
  [[nodiscard]] Operation<Ttl> timeToLive(RecordId record) const;

  [[nodiscard]] Operation<std::vector<std::string>> services(std::string_view uid) const;
  [[nodiscard]] Operation<std::size_t> removeUser(std::string_view uid) const;

 private:
  Result<pool::Request> read(pool::Access access, std::string_view command, RecordId record,
                             std::optional<std::string_view> key = {}) const;
  Result<pool::Request> write(RecordId record, std::initializer_list<Step> steps, Ttl ttl) const;
  Result<pool::Request> onUser(pool::Access access, const resp::Script& script,
                               std::string_view uid) const;

  std::string key_prefix_;
};

}  // namespace lanyard::records
