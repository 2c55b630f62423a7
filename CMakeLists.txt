cmake_minimum_required(VERSION 3.22)
project(lanyard VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A shared, durable session store and in-memory revocation checks")

option(LANYARD_WITH_ZOOKEEPER "Support ZooKeeper membership" ON)
option(LANYARD_WITH_MYSQL "Support a journal in MySQL or MariaDB" ON)
option(LANYARD_WITH_S3 "Support chunks in S3" ON)
option(LANYARD_BUILD_MOCK "Build lanyard::mock and the lanyard-mock program" ON)
option(LANYARD_BUILD_TOOLS "Build the lanyard command" ${PROJECT_IS_TOP_LEVEL})
option(LANYARD_BUILD_TESTS "Build the tests and the examples" OFF)
option(LANYARD_BUILD_BENCH "Build the benchmarks" OFF)
option(LANYARD_INSTALL "Add rules for cmake --install" ${PROJECT_IS_TOP_LEVEL})
set(LANYARD_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

include(cmake/Compiler.cmake)

find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CURL 7.82 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
if(LANYARD_WITH_ZOOKEEPER)
  find_package(ZooKeeper REQUIRED)
endif()
if(LANYARD_WITH_MYSQL)
  find_package(MariaDB REQUIRED)
endif()

add_subdirectory(sdk)

if(LANYARD_BUILD_MOCK OR LANYARD_BUILD_TESTS)
  add_subdirectory(mock_server)
endif()

if(LANYARD_BUILD_TOOLS OR LANYARD_BUILD_TESTS OR LANYARD_BUILD_BENCH)
  add_subdirectory(tools/stack)
endif()

if(LANYARD_BUILD_TOOLS OR LANYARD_BUILD_TESTS)
  add_subdirectory(tools/cli)
  if(TARGET lanyard_mock)
    add_subdirectory(tools/demo)
  endif()
endif()

if(LANYARD_INSTALL)
  include(cmake/Install.cmake)
endif()

if(LANYARD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()

if(LANYARD_BUILD_BENCH)
  add_subdirectory(tests/bench)
endif()
