#include "store/keyspace.hpp"

namespace lanyard::mock {

Keyspace::Keyspace(const Keyspace& other) : entries_(other.entries_) {
  for (const auto& [key, entry] : entries_) {
    if (entry.expiry) expiries_.emplace(*entry.expiry, key);
  }
}

Keyspace::Entry* Keyspace::find(std::string_view key) {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

Keyspace::Entry& Keyspace::findOrAdd(std::string_view key) {
  return entries_[std::string(key)];
}

bool Keyspace::erase(std::string_view key) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return false;
  if (const Expiry expiry = found->second.expiry) expiries_.erase({*expiry, found->first});
  entries_.erase(found);
  return true;
}

void Keyspace::setExpiry(std::string_view key, Expiry expiry) {
  auto& [stored_key, entry] = *entries_.find(key);
  if (entry.expiry) expiries_.erase({*entry.expiry, stored_key});
  entry.expiry = expiry;
  if (expiry) expiries_.emplace(*expiry, stored_key);
}

void Keyspace::expire(std::chrono::milliseconds now) {
  while (!expiries_.empty() && expiries_.begin()->first < now) erase(expiries_.begin()->second);
}

}  // namespace lanyard::mock
