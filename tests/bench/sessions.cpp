#include "bench/sessions.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <string_view>

#include "bench/measure.hpp"
#include "bench/uids.hpp"

namespace lanyard::bench {
namespace {

constexpr std::size_t users = 20'000;
constexpr std::size_t value_bytes = 200;
constexpr std::chrono::milliseconds ttl = std::chrono::hours(12);

template <std::size_t Count>
void send(redisContext& connection, const std::array<std::string_view, Count>& command) {
  std::array<const char*, Count> words{};
  std::array<std::size_t, Count> sizes{};
  std::ranges::transform(command, words.begin(), [](auto word) { return word.data(); });
  std::ranges::transform(command, sizes.begin(), [](auto word) { return word.size(); });
  redisAppendCommandArgv(&connection, Count, words.data(), sizes.data());
}

std::unique_ptr<redisReply, void (*)(void*)> receive(redisContext& connection) {
  void* reply = nullptr;
  require(redisGetReply(&connection, &reply) == REDIS_OK, connection.errstr);
  return {static_cast<redisReply*>(reply), freeReplyObject};
}

void requireReply(redisContext& connection, std::string_view expected) {
  const auto reply = receive(connection);
  require(std::string_view(reply->str, reply->len) == expected, "hiredis got a wrong reply");
}

}  // namespace

void LanyardStore::get(const Session& session) {
  const auto value = client_.get(keyOf(session));
  require(*value == session.value, "Lanyard got a wrong value");
}

void LanyardStore::set(const Session& session) {
  *client_.set(keyOf(session), session.value, ttl);
}

HiredisStore::HiredisStore(const Address& address)
    : connection_(redisConnect(address.host.c_str(), address.port), redisFree) {
  require(connection_ != nullptr && connection_->err == 0, "hiredis could not connect");
}

void HiredisStore::get(const Session& session) {
  send<2>(connection(), {"GET", session.plain_key});
  requireReply(connection(), session.value);
}

void HiredisStore::sendSet(const Session& session) {
  static const std::string millis = std::to_string(ttl.count());
  send<5>(connection(), {"SET", session.plain_key, session.value, "PX", millis});
}

void HiredisStore::set(const Session& session) {
  sendSet(session);
  requireReply(connection(), "OK");
}

void ConfirmingHiredisStore::set(const Session& session) {
  sendSet(session);
  send<3>(connection(), {"WAIT", "1", "5000"});
  requireReply(connection(), "OK");
  require(receive(connection())->integer >= 1, "no replica confirmed a write by hiredis");
}

std::vector<Session> storeSessions(std::uint64_t seed, const Client& client,
                                   const Address& primary) {
  std::mt19937_64 random(seed);
  LanyardStore lanyard(client);
  HiredisStore hiredis(primary);
  std::vector<Session> sessions;
  for (std::size_t user = 0; user < users; ++user) {
    const std::string uid = uidOf(seed, user);
    std::string value(value_bytes, ' ');
    for (char& letter : value) letter = static_cast<char>('a' + random() % 26);
    sessions.push_back({uid, uid + ":blog:state", value});
    lanyard.set(sessions.back());
    hiredis.set(sessions.back());
  }
  // Or reading them in turn would walk the server's memory in order.
  std::ranges::shuffle(sessions, random);
  return sessions;
}

}  // namespace lanyard::bench
