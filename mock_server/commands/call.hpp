#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "commands/interpreter.hpp"
#include "commands/words.hpp"
#include "lanyard/mock.hpp"
#include "store/store.hpp"

namespace lanyard::mock {

/// What a node has to itself, and loses when it is killed.
struct Process {
  Process();

  std::string run_id;
  Interpreter interpreter;
};

/// What commands remember about a connection.
struct Session {
  std::size_t database = 0;
  bool authenticated = false;
  bool quit = false;
};

/// Left by a command that cannot answer yet.
struct Blocked {
  std::vector<std::string> retry;     ///< The request to run whenever the store signals readers.
  std::chrono::milliseconds timeout;  ///< 0: none.
  std::string_view timeout_reply;
};

/// Thrown by a command to answer with an error. The text starts with the error's word.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Caller : std::uint8_t { connection, script, read_only_script };

/// One request, and everything that it may touch.
struct Call {
  const Config& config;
  Store& store;
  Process& process;
  Session& session;
  Words words;
  std::string& out;
  Caller caller = Caller::connection;
  std::optional<Blocked> blocked{};

  [[nodiscard]] Keyspace& keys() const { return store.database(session.database); }
  [[nodiscard]] std::chrono::milliseconds now() const {
    return std::chrono::floor<std::chrono::milliseconds>(store.now());
  }

  /// Null if there is no such key. Refuses a key of another type.
  template <typename Type>
  [[nodiscard]] Type* find(std::string_view key) const {
    Keyspace::Entry* entry = keys().find(key);
    if (entry == nullptr) return nullptr;
    if (Type* value = std::get_if<Type>(&entry->value)) return value;
    throw Refusal("WRONGTYPE the key holds another type of value");
  }

  /// For reading, where a missing key counts as an empty one.
  template <typename Type>
  [[nodiscard]] const Type& findOrEmpty(std::string_view key) const {
    const Type* value = find<Type>(key);
    if (value != nullptr) return *value;
    static const Type& empty = *new Type;  // Never destroyed: a Server may be static too.
    return empty;
  }

  template <typename Type>
  [[nodiscard]] Type& findOrAdd(std::string_view key) const {
    Type* value = find<Type>(key);
    return value != nullptr ? *value : keys().findOrAdd(key).value.template emplace<Type>();
  }
};

}  // namespace lanyard::mock
