# Real servers embed Lua 5.1, and later versions treat numbers differently.
find_package(Lua 5.1 EXACT REQUIRED)

add_library(lanyard_mock STATIC
  server.cpp
  commands/glob.cpp commands/hashes.cpp commands/interpreter.cpp commands/keys.cpp
  commands/lua_values.cpp commands/scripts.cpp commands/server.cpp commands/sorted_sets.cpp
  commands/streams.cpp commands/table.cpp commands/words.cpp
  nodes/backend.cpp nodes/conversation.cpp nodes/directory.cpp nodes/faults.cpp nodes/network.cpp
  nodes/request_log.cpp
  s3/access.cpp s3/bucket.cpp s3/listener.cpp s3/message.cpp s3/server.cpp
  store/keyspace.cpp store/sorted_set.cpp store/store.cpp store/stream.cpp)
add_library(lanyard::mock ALIAS lanyard_mock)
set_target_properties(lanyard_mock PROPERTIES EXPORT_NAME mock)
target_include_directories(lanyard_mock
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(lanyard_mock SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(lanyard_mock
  PUBLIC lanyard
  PRIVATE $<BUILD_INTERFACE:lanyard_internal> OpenSSL::Crypto ${LUA_LIBRARIES})

# A project that only fetches the library should not need CLI11.
if(PROJECT_IS_TOP_LEVEL OR LANYARD_BUILD_TOOLS OR LANYARD_BUILD_TESTS)
  find_package(CLI11 2 REQUIRED)
  add_executable(lanyard-mock program/controls.cpp program/main.cpp)
  target_link_libraries(lanyard-mock PRIVATE lanyard_mock lanyard_internal CLI11::CLI11)
endif()
