find_package(Catch2 REQUIRED)

add_subdirectory(support)

# lanyard_add_tests(<name> <folder>): one Catch2 program from every *_test.cpp below the folder.
function(lanyard_add_tests name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE lanyard_test_support)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

lanyard_add_tests(unit_tests unit)
lanyard_add_tests(stack_tests stack)
