cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(LANYARD_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(lanyard GIT_REPOSITORY ${LANYARD_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(lanyard)
else()
  find_package(lanyard 0.1 REQUIRED COMPONENTS mock)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE lanyard::lanyard lanyard::mock)
