#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "lanyard/result.hpp"
#include "resp/frame.hpp"
#include "resp/script.hpp"
#include "resp/writer.hpp"
#include "topology/slot.hpp"

namespace lanyard::pool {

enum class Access : std::uint8_t {
  read,  ///< Only the primary's answer will do.
  /// While the primary is down, replicas may answer if they agree and have found something.
  witnessed_read,
  witnessed_read_of_pairs,  ///< The same, for name-value pairs that come in any order.
  repeatable_write,         ///< Confirmed by the copies, and harmless if applied twice.
  write_once,               ///< A script built on once.lua.
};

/// One command or script call, encoded as far as it can be before its node is known.
struct Request {
  Request(Access request_access, topology::Slot request_slot,
          const resp::Script* request_script = nullptr)
      : access(request_access), slot(request_slot), script(request_script) {}

  void addWord(std::string_view word) { addJoined({word}); }
  void addJoined(std::initializer_list<std::string_view> pieces) {
    resp::appendJoined(words, pieces);
    ++word_count;
  }
  void addNumber(std::int64_t number) {
    resp::appendNumber(words, number);
    ++word_count;
  }
  /// For a script: the words so far are its keys.
  void endKeys() {
    key_count = word_count;
    keys_size = words.size();
  }

  [[nodiscard]] bool writes() const { return access >= Access::repeatable_write; }

  Access access;
  topology::Slot slot;
  std::chrono::duration<std::uint16_t, std::milli> blocks_for{};
  std::uint32_t word_count = 0;
  std::uint32_t key_count = 0;
  std::size_t keys_size = 0;
  const resp::Script* script;
  std::string words;
  /// For write_once: how its receipt's key starts, hash tag included. Writes that share this take
  /// effect in the order in which they were made.
  std::string receipt_prefix;
  /// Its script also takes several requests at once, keys after keys and arguments after arguments,
  /// and answers as riders.hpp expects.
  bool shareable = false;
};

/// A request, or why it cannot be made, and how to read its reply.
template <typename T>
struct Operation {
  Result<Request> request;
  Result<T> (*decode)(resp::Frame reply);
};

}  // namespace lanyard::pool
