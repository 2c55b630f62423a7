#include <array>

#include "commands/table.hpp"

namespace lanyard::mock {
namespace {

void hget(Call& call) {
  const Hash& hash = call.findOrEmpty<Hash>(call.words[1]);
  for (const auto field : call.words.subspan(2)) {
    if (const auto found = hash.find(field); found != hash.end()) {
      resp::appendBulk(call.out, found->second);
    } else {
      call.out += null_reply;
    }
  }
}

void hmget(Call& call) {
  resp::appendArray(call.out, call.words.size() - 2);
  hget(call);
}

void hset(Call& call) {
  if (call.words.size() % 2 != 0) refuseWordCount();
  Hash& hash = call.findOrAdd<Hash>(call.words[1]);
  const std::size_t before = hash.size();
  for (std::size_t at = 2; at < call.words.size(); at += 2) {
    hash[std::string(call.words[at])] = call.words[at + 1];
  }
  appendInteger(call.out, hash.size() - before);
}

void hsetnx(Call& call) {
  Hash& hash = call.findOrAdd<Hash>(call.words[1]);
  appendInteger(call.out, hash.emplace(call.words[2], call.words[3]).second);
}

void hdel(Call& call) {
  std::size_t removed = 0;
  if (auto* hash = call.find<Hash>(call.words[1])) {
    for (const auto field : call.words.subspan(2)) removed += hash->erase(std::string(field));
    if (hash->empty()) call.keys().erase(call.words[1]);
  }
  appendInteger(call.out, removed);
}

void hexists(Call& call) {
  appendInteger(call.out, call.findOrEmpty<Hash>(call.words[1]).contains(call.words[2]));
}

void hgetall(Call& call) {
  const Hash& hash = call.findOrEmpty<Hash>(call.words[1]);
  resp::appendArray(call.out, hash.size() * 2);
  for (const auto& [field, value] : hash) {
    resp::appendBulk(call.out, field);
    resp::appendBulk(call.out, value);
  }
}

void hlen(Call& call) {
  appendInteger(call.out, call.findOrEmpty<Hash>(call.words[1]).size());
}

constexpr auto commands = std::to_array<Command>({
    {"HDEL", 3, any_number, Access::write, hdel},
    {"HEXISTS", 3, 3, Access::read, hexists},
    {"HGET", 3, 3, Access::read, hget},
    {"HGETALL", 2, 2, Access::read, hgetall},
    {"HLEN", 2, 2, Access::read, hlen},
    {"HMGET", 3, any_number, Access::read, hmget},
    {"HSET", 4, any_number, Access::write, hset},
    {"HSETNX", 4, 4, Access::write, hsetnx},
});

}  // namespace

std::span<const Command> hashCommands() {
  return commands;
}

}  // namespace lanyard::mock
