#include "commands/interpreter.hpp"

#include <openssl/sha.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <deque>
#include <lua.hpp>

#include "base/text.hpp"
#include "commands/lua_values.hpp"
#include "commands/table.hpp"

namespace lanyard::mock {
namespace {

/// Gets the function that runs a command. Returns what scripts see as their globals, and the
/// writable table behind that.
constexpr std::string_view sandbox = R"lua(
local command = ...
local sealed = {}
local function refuse() error('Attempt to modify a readonly table', 2) end
local function seal(values)
  local view = setmetatable({}, {__index = values, __newindex = refuse, __metatable = false})
  sealed[view] = true
  return view
end
local function unwrap(ok, ...)
  local failure = ...
  if not ok and type(failure) == 'table' and failure.err then return ok, failure.err end
  return ok, ...
end

local redis = {pcall = command}
function redis.call(...)
  local reply = command(...)
  if type(reply) == 'table' and reply.err then error(reply) end
  return reply
end
function redis.error_reply(text)
  if type(text) ~= 'string' then return {err = 'ERR error_reply takes a string'} end
  text = text:gsub('^%-', '')
  return {err = text:find(' ') and text or 'ERR ' .. text}
end
function redis.status_reply(text)
  if type(text) ~= 'string' then return {err = 'ERR status_reply takes a string'} end
  return {ok = text}
end

local globals = {redis = seal(redis), string = seal(string), table = seal(table), math = seal(math)}
for name in ([[_VERSION assert error getmetatable ipairs next pairs rawequal rawget select
               setmetatable tonumber tostring type unpack xpcall]]):gmatch('%S+') do
  globals[name] = _G[name]
end
function globals.pcall(...) return unwrap(pcall(...)) end
function globals.rawset(target, ...) return (sealed[target] and refuse or rawset)(target, ...) end
globals._G = seal(globals)
getmetatable('').__metatable = false
return globals._G, setmetatable(globals, {__index = function(_, name)
  error("Script attempted to access nonexistent global variable '" .. tostring(name) .. "'", 2)
end})
)lua";

// Keys in Lua's registry.
constexpr const char* sealed_globals = "lanyard.sealed";
constexpr const char* writable_globals = "lanyard.globals";
constexpr const char* current_run = "lanyard.run";

/// Everything with a destructor that a running script needs. It lives outside the protected call,
/// where Lua's longjmp cannot skip it.
struct Run {
  Call& call;
  int function;
  Caller caller;
  std::size_t key_count;
  Session session = call.session;  // A script's SELECT ends with it.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::vector<std::string_view> words{};
  std::deque<std::string> numbers{};
  std::string reply{};
};

Run& currentRun(lua_State* lua) {
  lua_getfield(lua, LUA_REGISTRYINDEX, current_run);
  auto* run = static_cast<Run*>(lua_touserdata(lua, -1));
  lua_pop(lua, 1);
  return *run;
}

/// Calls only those Lua functions that cannot fail.
void executeArguments(lua_State* lua, Run& run) {
  run.words.clear();
  run.numbers.clear();
  run.reply.clear();
  for (int index = 1; index <= lua_gettop(lua); ++index) {
    if (lua_type(lua, index) == LUA_TSTRING) {
      run.words.push_back(textAt(lua, index));
    } else if (lua_type(lua, index) == LUA_TNUMBER) {
      run.words.emplace_back(run.numbers.emplace_back(formatDouble(lua_tonumber(lua, index))));
    } else {
      return appendError(run.reply, "ERR a command's arguments must be strings or numbers");
    }
  }
  if (run.words.empty()) return appendError(run.reply, "ERR the command is missing");
  const Call& outer = run.call;
  Call call{outer.config, outer.store, outer.process, run.session,
            run.words,    run.reply,   run.caller};
  execute(call);
}

int command(lua_State* lua) {
  Run& run = currentRun(lua);
  executeArguments(lua, run);
  pushReply(lua, resp::Frame(run.reply));
  return 1;
}

void checkTime(lua_State* lua, lua_Debug* /*event*/) {
  const Run& run = currentRun(lua);
  const auto elapsed = std::chrono::steady_clock::now() - run.start;
  if (std::chrono::floor<std::chrono::milliseconds>(elapsed) < run.call.config.script_timeout)
    return;
  // From here on every instruction fails, so that pcall cannot keep the script alive.
  lua_sethook(lua, checkTime, LUA_MASKCOUNT, 1);
  luaL_error(lua, "the script ran past the mock's script_timeout");
}

int openSandbox(lua_State* lua) {
  for (const lua_CFunction library : {luaopen_base, luaopen_string, luaopen_table, luaopen_math}) {
    lua_pushcfunction(lua, library);
    lua_call(lua, 0, 0);
  }
  if (luaL_loadbuffer(lua, sandbox.data(), sandbox.size(), "=sandbox") != 0) lua_error(lua);
  lua_pushcfunction(lua, command);
  lua_call(lua, 1, 2);
  lua_setfield(lua, LUA_REGISTRYINDEX, writable_globals);
  lua_setfield(lua, LUA_REGISTRYINDEX, sealed_globals);
  return 0;
}

int runScript(lua_State* lua) {
  lua_setfield(lua, LUA_REGISTRYINDEX, current_run);
  const Run& run = currentRun(lua);
  lua_getfield(lua, LUA_REGISTRYINDEX, writable_globals);
  pushWords(lua, run.call.words.subspan(3, run.key_count));
  lua_setfield(lua, -2, "KEYS");
  pushWords(lua, run.call.words.subspan(3 + run.key_count));
  lua_setfield(lua, -2, "ARGV");

  lua_sethook(lua, checkTime, LUA_MASKCOUNT, 100'000);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, run.function);
  lua_call(lua, 0, 1);
  popReply(lua, run.call.out);
  return 0;
}

[[noreturn]] void throwLuaError(lua_State* lua) {
  const auto tagged = lua_istable(lua, -1) ? textField(lua, "err") : std::string_view();
  const std::string text =
      tagged.empty() ? "ERR " + std::string(textAt(lua, -1)) : std::string(tagged);
  lua_pop(lua, 1);
  throw Refusal(text);
}

/// Says whether a first line such as `#!lua flags=no-writes,allow-oom` forbids writes.
bool forbidsWrites(std::string_view shebang) {
  const auto parts = split(trim(shebang), ' ');
  if (parts[0] != "#!lua") throw Refusal("ERR unknown script engine " + printable(parts[0]));
  bool read_only = false;
  for (const auto part : std::span(parts).subspan(1)) {
    if (part.empty() || part == "flags=") continue;
    if (!part.starts_with("flags=")) throw Refusal("ERR unknown script option " + printable(part));
    for (const auto flag : split(part.substr(part.find('=') + 1), ',')) {
      if (flag == "no-writes") {
        read_only = true;
      } else if (flag != "allow-oom" && flag != "allow-stale" && flag != "no-cluster" &&
                 flag != "allow-cross-slot-keys") {
        throw Refusal("ERR unknown script flag " + printable(flag));
      }
    }
  }
  return read_only;
}

}  // namespace

std::string sha1Hex(std::string_view bytes) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  std::string text;
  boost::algorithm::hex_lower(digest, std::back_inserter(text));
  return text;
}

Interpreter::Interpreter() : lua_(luaL_newstate(), lua_close) {
  if (!lua_) throw std::bad_alloc();
  if (lua_cpcall(lua_.get(), openSandbox, nullptr) != 0) throwLuaError(lua_.get());
}

std::string Interpreter::load(std::string_view source) {
  std::string digest = sha1Hex(source);
  if (has(digest)) return digest;

  bool read_only = false;
  if (source.starts_with("#!")) {
    const std::size_t line_end = source.find('\n');
    if (line_end == std::string_view::npos) throw Refusal("ERR the script has only a shebang");
    read_only = forbidsWrites(source.substr(0, line_end));
    source.remove_prefix(line_end);
  }
  if (source.starts_with(LUA_SIGNATURE[0])) throw Refusal("ERR a script must be source text");
  lua_State* lua = lua_.get();
  if (luaL_loadbuffer(lua, source.data(), source.size(), "@user_script") != 0) throwLuaError(lua);
  lua_getfield(lua, LUA_REGISTRYINDEX, sealed_globals);
  lua_setfenv(lua, -2);
  scripts_[upperCase(digest)] = {luaL_ref(lua, LUA_REGISTRYINDEX), read_only};
  return digest;
}

bool Interpreter::has(std::string_view digest) const {
  return scripts_.contains(upperCase(digest));
}

void Interpreter::flush() {
  *this = Interpreter();
}

void Interpreter::run(std::string_view digest, std::size_t key_count, Call& call) {
  const auto found = scripts_.find(upperCase(digest));
  if (found == scripts_.end()) throw Refusal("NOSCRIPT no such script; send it with EVAL");
  const auto [function, read_only] = found->second;
  Run run{call, function, read_only ? Caller::read_only_script : Caller::script, key_count};
  if (lua_cpcall(lua_.get(), runScript, &run) != 0) throwLuaError(lua_.get());
}

}  // namespace lanyard::mock
