foreach(check find_package pkg_config headers fetch_content)
  add_test(NAME package/${check}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} ${PROJECT_BINARY_DIR})
  set_tests_properties(package/${check} PROPERTIES TIMEOUT 900 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()
# It compiles the whole library, which would starve the tests that watch the clock.
set_tests_properties(package/fetch_content PROPERTIES RUN_SERIAL ON)

# Never built here: it gives the linter the program's flags.
add_library(package_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(package_consumer PRIVATE lanyard::mock)
