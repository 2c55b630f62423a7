#include "records/records.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "lanyard/limits.hpp"
#include "lua/remove_user.hpp"
#include "lua/services.hpp"
#include "node/refusal.hpp"
#include "records/user_keys.hpp"

namespace lanyard::records {
namespace {

using pool::Access;
using resp::Frame;
using resp::Type;
using Kind = Step::Kind;

Result<Records::Value> decodeValue(Frame reply) {
  if (reply.is(Type::bulk)) return Records::Value(reply.text());
  if (reply.is(Type::null)) return Records::Value();
  return node::unexpectedReply("a read");
}

Result<std::size_t> decodeCount(Frame reply) {
  if (const auto count = parseNumber<std::size_t>(reply.text())) return *count;
  return node::unexpectedReply("a write");
}

Result<bool> decodeApplied(Frame reply) {
  const auto count = decodeCount(reply);
  if (!count.ok()) return count.error();
  return *count != 0;
}

Result<void> decodeDone(Frame reply) {
  const auto count = decodeCount(reply);
  if (!count.ok()) return count.error();
  return {};
}

Result<std::vector<Frame>> decodeStrings(Frame reply) {
  auto strings = reply.elements();
  const auto is_string = [](Frame element) { return element.is(Type::bulk); };
  if (reply.is(Type::array) && std::ranges::all_of(strings, is_string)) return strings;
  return node::unexpectedReply("a read");
}

Result<Record> decodeRecord(Frame reply) {
  const auto strings = decodeStrings(reply);
  if (!strings.ok() || strings->size() % 2 != 0) return node::unexpectedReply("HGETALL");
  Record record;
  for (std::size_t index = 0; index < strings->size(); index += 2) {
    record.emplace((*strings)[index].text(), (*strings)[index + 1].text());
  }
  return record;
}

Result<std::vector<std::string>> decodeServices(Frame reply) {
  const auto strings = decodeStrings(reply);
  if (!strings.ok()) return strings.error();
  std::vector<std::string> services;
  services.reserve(strings->size());
  for (const Frame service : *strings) services.emplace_back(service.text());
  std::ranges::sort(services);
  return services;
}

Result<Ttl> decodeTtl(Frame reply) {
  constexpr std::int64_t no_expiry = -1;
  if (!reply.is(Type::integer)) return node::unexpectedReply("PTTL");
  if (reply.integer() >= 0) return Ttl(reply.integer());
  return reply.integer() == no_expiry ? Ttl(permanent) : Ttl();
}

RecordId recordOf(Key key) {
  return {key.uid, key.service};
}

}  // namespace

Result<pool::Request> Records::read(Access access, std::string_view command, RecordId record,
                                    std::optional<std::string_view> key) const {
  Bounds bounds;
  checkRecordId(bounds, record);
  if (key) bounds.atMost("the key", key->size(), limits::key_bytes);
  if (const auto& error = bounds.error()) return *error;

  const UserKeys keys(key_prefix_, record.uid);
  pool::Request request = keys.request(access);
  request.addWord(command);
  keys.addRecord(request, record.service);
  if (key) request.addWord(*key);
  return request;
}

Result<pool::Request> Records::write(RecordId record, std::initializer_list<Step> steps,
                                     Ttl ttl) const {
  return updateRequest(key_prefix_, record, steps, ttl);
}

Result<pool::Request> Records::onUser(Access access, const resp::Script& script,
                                      std::string_view uid) const {
  Bounds bounds;
  if (const auto& error = bounds.id("the uid", uid).error()) return *error;
  const UserKeys keys(key_prefix_, uid);
  pool::Request request = keys.request(access, &script);
  keys.addServices(request);
  keys.addMigrationBarrier(request);
  request.endKeys();
  keys.addRecord(request, "");
  return request;
}

pool::Operation<Records::Value> Records::get(Key key) const {
  return {read(Access::witnessed_read, "HGET", recordOf(key), key.key), decodeValue};
}

pool::Operation<void> Records::set(Key key, std::string_view value, Ttl ttl) const {
  return {write(recordOf(key), {{Kind::set, key.key, value}}, ttl), decodeDone};
}

pool::Operation<bool> Records::replace(Key key, std::string_view value, Ttl ttl) const {
  return {write(recordOf(key), {{Kind::expect_present, key.key}, {Kind::set, key.key, value}}, ttl),
          decodeApplied};
}

pool::Operation<bool> Records::remove(Key key) const {
  return {write(recordOf(key), {{Kind::expect_present, key.key}, {Kind::remove, key.key}}, {}),
          decodeApplied};
}

pool::Operation<bool> Records::compareAndSet(Key key, std::optional<std::string_view> expected,
                                             std::string_view value, Ttl ttl) const {
  const Step condition =
      expected ? Step{Kind::expect_value, key.key, *expected} : Step{Kind::expect_absent, key.key};
  return {write(recordOf(key), {condition, {Kind::set, key.key, value}}, ttl), decodeApplied};
}

pool::Operation<Record> Records::getRecord(RecordId record) const {
  return {read(Access::witnessed_read_of_pairs, "HGETALL", record), decodeRecord};
}

pool::Operation<bool> Records::update(RecordId record, const Changes& changes, Ttl ttl) const {
  return {updateRequest(key_prefix_, record, stepsOf(changes), ttl), decodeApplied};
}

pool::Operation<bool> Records::removeRecord(RecordId record) const {
  return {write(record, {{Kind::expect_record}, {Kind::remove_record}}, {}), decodeApplied};
}

pool::Operation<bool> Records::touch(RecordId record, std::chrono::milliseconds ttl) const {
  return {write(record, {{Kind::expect_record}}, ttl), decodeApplied};
}

pool::Operation<Records::Value> Records::getAndTouch(Key key, std::chrono::milliseconds ttl) const {
  return {write(recordOf(key), {{Kind::expect_record}, {Kind::get, key.key}}, ttl), decodeValue};
}

pool::Operation<Ttl> Records::timeToLive(RecordId record) const {
  return {read(Access::read, "PTTL", record), decodeTtl};
}

pool::Operation<std::vector<std::string>> Records::services(std::string_view uid) const {
  return {onUser(Access::witnessed_read, lua::services, uid), decodeServices};
}

pool::Operation<std::size_t> Records::removeUser(std::string_view uid) const {
  return {onUser(Access::write_once, lua::remove_user, uid), decodeCount};
}

}  // namespace lanyard::records
