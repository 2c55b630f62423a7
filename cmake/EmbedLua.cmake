# lanyard_embed_lua(<name> FLAGS <script flags> FILES <file>...)
# Joins the files into one server script, and makes "lua/<name>.hpp" with its text and SHA-1.
function(lanyard_embed_lua name)
  cmake_parse_arguments(PARSE_ARGV 1 script "" FLAGS FILES)
  # The first line makes the server refuse the whole script, rather than half of it, when it is
  # out of memory or a replica.
  set(text "#!lua")
  if(script_FLAGS)
    string(APPEND text " flags=${script_FLAGS}")
  endif()
  foreach(file IN LISTS script_FILES)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    set_property(DIRECTORY ${PROJECT_SOURCE_DIR} APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} part)
    string(APPEND text "\n${part}")
  endforeach()
  string(REGEX REPLACE "\n *--[^\n]*" "" text "${text}")
  string(SHA1 sha "${text}")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/lua/${name}.hpp @ONLY CONTENT [[
#pragma once
#include "resp/script.hpp"
namespace lanyard::lua {
inline constexpr resp::Script @name@{R"lua(@text@)lua", "@sha@"};
}
]])
endfunction()
