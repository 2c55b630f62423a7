file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanyard_test_support STATIC ${sources})
target_include_directories(lanyard_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(lanyard_test_support PUBLIC lanyard_stack lanyard::mock Catch2::Catch2)
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS LANYARD_DEPS_BIN="${PROJECT_SOURCE_DIR}/build/deps/bin")
# Test code is not what is measured, and optimising it doubles the time of a build.
target_compile_options(lanyard_test_support PUBLIC -O0)
