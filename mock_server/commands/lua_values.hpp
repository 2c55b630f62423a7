#pragma once

#include <string>
#include <string_view>

#include "commands/words.hpp"
#include "resp/frame.hpp"

struct lua_State;

// Conversions between RESP and Lua. Lua reports errors with longjmp, which runs no destructors,
// so a function that calls Lua must not hold an object that has one.
namespace lanyard::mock {

/// The string or number at `index`; empty for other types.
std::string_view textAt(lua_State* lua, int index);
/// The string in a field of the table at the top of the stack. Its data is null if there is none.
std::string_view textField(lua_State* lua, const char* field);

void pushText(lua_State* lua, std::string_view text);
/// Pushes a table of one field, which is how Lua holds a status or an error.
void pushTagged(lua_State* lua, const char* field, std::string_view text);
void pushWords(lua_State* lua, Words words);
void pushReply(lua_State* lua, resp::Frame reply);

/// Pops a value and appends it as a reply.
void popReply(lua_State* lua, std::string& out);

}  // namespace lanyard::mock
