#include <utility>

#include "client/parts.hpp"

namespace lanyard {

Result<Client::Value> Client::get(Key key) const {
  return parts_->backends.run(parts_->records.get(key));
}

void Client::asyncGet(Key key, Callback<Value> done) const {
  parts_->backends.submit(parts_->records.get(key), std::move(done));
}

Result<void> Client::set(Key key, std::string_view value, Ttl ttl) const {
  return parts_->backends.run(parts_->records.set(key, value, ttl));
}

void Client::asyncSet(Key key, std::string_view value, Callback<void> done) const {
  asyncSet(key, value, Ttl(), std::move(done));
}

void Client::asyncSet(Key key, std::string_view value, Ttl ttl, Callback<void> done) const {
  parts_->backends.submit(parts_->records.set(key, value, ttl), std::move(done));
}

Result<bool> Client::replace(Key key, std::string_view value, Ttl ttl) const {
  return parts_->backends.run(parts_->records.replace(key, value, ttl));
}

void Client::asyncReplace(Key key, std::string_view value, Callback<bool> done) const {
  asyncReplace(key, value, Ttl(), std::move(done));
}

void Client::asyncReplace(Key key, std::string_view value, Ttl ttl, Callback<bool> done) const {
  parts_->backends.submit(parts_->records.replace(key, value, ttl), std::move(done));
}

Result<bool> Client::remove(Key key) const {
  return parts_->backends.run(parts_->records.remove(key));
}

void Client::asyncRemove(Key key, Callback<bool> done) const {
  parts_->backends.submit(parts_->records.remove(key), std::move(done));
}

Result<bool> Client::compareAndSet(Key key, std::optional<std::string_view> expected,
                                   std::string_view value, Ttl ttl) const {
  return parts_->backends.run(parts_->records.compareAndSet(key, expected, value, ttl));
}

void Client::asyncCompareAndSet(Key key, std::optional<std::string_view> expected,
                                std::string_view value, Callback<bool> done) const {
  asyncCompareAndSet(key, expected, value, Ttl(), std::move(done));
}

void Client::asyncCompareAndSet(Key key, std::optional<std::string_view> expected,
                                std::string_view value, Ttl ttl, Callback<bool> done) const {
  parts_->backends.submit(parts_->records.compareAndSet(key, expected, value, ttl),
                          std::move(done));
}

Result<Record> Client::getRecord(RecordId record) const {
  return parts_->backends.run(parts_->records.getRecord(record));
}

void Client::asyncGetRecord(RecordId record, Callback<Record> done) const {
  parts_->backends.submit(parts_->records.getRecord(record), std::move(done));
}

Result<bool> Client::update(RecordId record, const Changes& changes, Ttl ttl) const {
  return parts_->backends.run(parts_->records.update(record, changes, ttl));
}

void Client::asyncUpdate(RecordId record, const Changes& changes, Callback<bool> done) const {
  asyncUpdate(record, changes, Ttl(), std::move(done));
}

void Client::asyncUpdate(RecordId record, const Changes& changes, Ttl ttl,
                         Callback<bool> done) const {
  parts_->backends.submit(parts_->records.update(record, changes, ttl), std::move(done));
}

Result<bool> Client::removeRecord(RecordId record) const {
  return parts_->backends.run(parts_->records.removeRecord(record));
}

void Client::asyncRemoveRecord(RecordId record, Callback<bool> done) const {
  parts_->backends.submit(parts_->records.removeRecord(record), std::move(done));
}

Result<bool> Client::touch(RecordId record, std::chrono::milliseconds ttl) const {
  return parts_->backends.run(parts_->records.touch(record, ttl));
}

void Client::asyncTouch(RecordId record, std::chrono::milliseconds ttl, Callback<bool> done) const {
  parts_->backends.submit(parts_->records.touch(record, ttl), std::move(done));
}

Result<Client::Value> Client::getAndTouch(Key key, std::chrono::milliseconds ttl) const {
  return parts_->backends.run(parts_->records.getAndTouch(key, ttl));
}

void Client::asyncGetAndTouch(Key key, std::chrono::milliseconds ttl, Callback<Value> done) const {
  parts_->backends.submit(parts_->records.getAndTouch(key, ttl), std::move(done));
}

Result<Ttl> Client::timeToLive(RecordId record) const {
  return parts_->backends.run(parts_->records.timeToLive(record));
}

void Client::asyncTimeToLive(RecordId record, Callback<Ttl> done) const {
  parts_->backends.submit(parts_->records.timeToLive(record), std::move(done));
}

Result<std::vector<std::string>> Client::services(std::string_view uid) const {
  return parts_->backends.run(parts_->records.services(uid));
}

void Client::asyncServices(std::string_view uid, Callback<std::vector<std::string>> done) const {
  parts_->backends.submit(parts_->records.services(uid), std::move(done));
}

Result<std::size_t> Client::removeUser(std::string_view uid) const {
  return parts_->backends.run(parts_->records.removeUser(uid));
}

void Client::asyncRemoveUser(std::string_view uid, Callback<std::size_t> done) const {
  parts_->backends.submit(parts_->records.removeUser(uid), std::move(done));
}

}  // namespace lanyard
