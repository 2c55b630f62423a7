#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

struct lua_State;

namespace lanyard::mock {

struct Call;

std::string sha1Hex(std::string_view bytes);

/// One node's Lua state and script cache. Failures are thrown as a Refusal.
class Interpreter {
 public:
  Interpreter();

  /// Compiles and caches a script, and returns its digest.
  std::string load(std::string_view source);
  [[nodiscard]] bool has(std::string_view digest) const;
  void flush();
  /// Runs a cached script with the keys and arguments of an EVAL call, and appends its reply.
  void run(std::string_view digest, std::size_t key_count, Call& call);

 private:
  struct Script {
    int function;  ///< A reference into Lua's registry.
    bool read_only;
  };

  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_;
  std::unordered_map<std::string, Script> scripts_;  // By digest, in upper case.
};

}  // namespace lanyard::mock
