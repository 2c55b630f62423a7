#include "commands/lua_values.hpp"

#include <cmath>
#include <limits>
#include <lua.hpp>

#include "resp/scanner.hpp"

namespace lanyard::mock {
namespace {

constexpr int deepest_reply = 200;

/// Walks the bytes, because Frame::elements returns a vector.
void pushArray(lua_State* lua, std::string_view bytes) {
  resp::Scanner scanner(bytes.size());
  lua_newtable(lua);
  int index = 0;
  for (auto rest = bytes.substr(bytes.find('\n') + 1); !rest.empty();) {
    const std::size_t size = scanner.scan(rest).size;
    pushReply(lua, resp::Frame(rest.substr(0, size)));
    lua_rawseti(lua, -2, ++index);
    rest.remove_prefix(size);
  }
}

/// A number out of range gives what a real server gives on x86-64.
std::int64_t truncate(double number) {
  return std::abs(number) < 0x1p63 ? static_cast<std::int64_t>(number)
                                   : std::numeric_limits<std::int64_t>::min();
}

void appendTable(lua_State* lua, std::string& out) {
  if (lua_gettop(lua) > deepest_reply) luaL_error(lua, "the reply is nested too deeply");
  luaL_checkstack(lua, 2, "reply");
  if (const auto error = textField(lua, "err"); error.data() != nullptr) {
    return appendError(out, error);
  }
  if (const auto status = textField(lua, "ok"); status.data() != nullptr) {
    return appendStatus(out, status);
  }
  int count = 0;
  for (bool more = true; more; lua_pop(lua, 1)) {
    lua_rawgeti(lua, -1, count + 1);
    more = !lua_isnil(lua, -1);
    if (more) ++count;
  }
  resp::appendHeader(out, '*', count);
  for (int index = 1; index <= count; ++index) {
    lua_rawgeti(lua, -1, index);
    popReply(lua, out);
  }
}

}  // namespace

std::string_view textAt(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* text = lua_tolstring(lua, index, &size);
  return {text, size};
}

std::string_view textField(lua_State* lua, const char* field) {
  lua_pushstring(lua, field);
  lua_rawget(lua, -2);
  const auto text = lua_type(lua, -1) == LUA_TSTRING ? textAt(lua, -1) : std::string_view();
  lua_pop(lua, 1);
  return text;
}

void pushText(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.empty() ? "" : text.data(), text.size());
}

void pushTagged(lua_State* lua, const char* field, std::string_view text) {
  lua_createtable(lua, 0, 1);
  pushText(lua, text);
  lua_setfield(lua, -2, field);
}

void pushWords(lua_State* lua, Words words) {
  lua_createtable(lua, static_cast<int>(words.size()), 0);
  int index = 0;
  for (const auto word : words) {
    pushText(lua, word);
    lua_rawseti(lua, -2, ++index);
  }
}

void pushReply(lua_State* lua, resp::Frame reply) {
  luaL_checkstack(lua, 3, "reply");
  switch (reply.type()) {
    case resp::Type::status:
      return pushTagged(lua, "ok", reply.text());
    case resp::Type::error:
      return pushTagged(lua, "err", reply.text());
    case resp::Type::integer:
      return lua_pushnumber(lua, static_cast<double>(reply.integer()));
    case resp::Type::bulk:
      return pushText(lua, reply.text());
    case resp::Type::array:
      return pushArray(lua, reply.bytes());
    case resp::Type::null:
      return lua_pushboolean(lua, 0);
  }
}

void popReply(lua_State* lua, std::string& out) {
  const int type = lua_type(lua, -1);
  if (type == LUA_TSTRING) {
    resp::appendBulk(out, textAt(lua, -1));
  } else if (type == LUA_TNUMBER) {
    appendInteger(out, truncate(lua_tonumber(lua, -1)));
  } else if (type == LUA_TTABLE) {
    appendTable(lua, out);
  } else if (type == LUA_TBOOLEAN && lua_toboolean(lua, -1) != 0) {
    appendInteger(out, 1);
  } else {
    out += null_reply;
  }
  lua_pop(lua, 1);
}

}  // namespace lanyard::mock
