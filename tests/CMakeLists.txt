find_package(Catch2 REQUIRED)

add_subdirectory(support)

# A sanitized library links only into a sanitized program.
if(LANYARD_INSTALL AND NOT LANYARD_SANITIZE)
  add_subdirectory(package)
endif()

add_test(NAME demo/mock COMMAND lanyard_demo)
if(LANYARD_WITH_ZOOKEEPER)
  add_test(NAME demo/real COMMAND lanyard_demo --real)
endif()

# lanyard_add_tests(<name> <folder> [file...]): one Catch2 program from every *_test.cpp below the
# folder but the files given, and one ctest entry for each, named by its path.
function(lanyard_add_tests name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  foreach(left_out IN LISTS ARGN)
    list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/${left_out})
  endforeach()
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE lanyard_test_support)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/tests OUTPUT_VARIABLE entry)
    string(REGEX REPLACE "_test\\.cpp$" "" entry ${entry})
    add_test(NAME ${entry} COMMAND ${name} --filenames-as-tags "[#${stem}]~[.]")
    # Catch2 2 counts a run of no tests as a success.
    set_tests_properties(${entry} PROPERTIES TIMEOUT 300 FAIL_REGULAR_EXPRESSION "No tests ran")
  endforeach()
endfunction()

lanyard_add_tests(unit_tests unit)
lanyard_add_tests(stack_tests stack)
lanyard_add_tests(contract_tests contract)
set_property(SOURCE contract/journal_test.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS LANYARD_WITH_MYSQL=$<BOOL:${LANYARD_WITH_MYSQL}>)
if(LANYARD_WITH_MYSQL)
  lanyard_add_tests(mysql_tests mysql)
endif()
lanyard_add_tests(fault_tests faults)
add_subdirectory(faults/campaign)

if(NOT LANYARD_WITH_S3)
  set(tests_of_s3 credentials_test.cpp s3_test.cpp)
endif()
lanyard_add_tests(object_tests objects ${tests_of_s3})
target_compile_definitions(object_tests PRIVATE LANYARD_WITH_S3=$<BOOL:${LANYARD_WITH_S3}>)

lanyard_add_tests(mock_tests mock)
add_dependencies(mock_tests lanyard-mock)
target_compile_definitions(mock_tests PRIVATE LANYARD_MOCK_PROGRAM="$<TARGET_FILE:lanyard-mock>"
  LANYARD_WITH_S3=$<BOOL:${LANYARD_WITH_S3}>)
lanyard_add_tests(integration_tests integration)
lanyard_add_tests(cluster_tests cluster)
if(LANYARD_WITH_S3)
  lanyard_add_tests(chunk_tests chunks)
  target_compile_definitions(chunk_tests PRIVATE LANYARD_WITH_MYSQL=$<BOOL:${LANYARD_WITH_MYSQL}>
    LANYARD_WITH_ZOOKEEPER=$<BOOL:${LANYARD_WITH_ZOOKEEPER}>)
endif()

set_property(SOURCE unit/chunks/formats_test.cpp unit/options/options_test.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS LANYARD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_definitions(integration_tests PRIVATE
  LANYARD_WITH_MYSQL=$<BOOL:${LANYARD_WITH_MYSQL}>
  LANYARD_WITH_ZOOKEEPER=$<BOOL:${LANYARD_WITH_ZOOKEEPER}>)
add_dependencies(cluster_tests lanyard_cli)
target_compile_definitions(cluster_tests PRIVATE LANYARD_PROGRAM="$<TARGET_FILE:lanyard_cli>"
  LANYARD_WITH_ZOOKEEPER=$<BOOL:${LANYARD_WITH_ZOOKEEPER}>)
if(LANYARD_WITH_ZOOKEEPER)
  target_link_libraries(integration_tests PRIVATE ZooKeeper::mt)
endif()

if(LANYARD_WITH_ZOOKEEPER AND LANYARD_WITH_MYSQL AND LANYARD_WITH_S3)
  lanyard_add_tests(fleet_tests fleet)
  target_sources(fleet_tests PRIVATE fleet/writers.cpp)
  target_compile_definitions(fleet_tests PRIVATE LANYARD_PROGRAM="$<TARGET_FILE:lanyard_cli>")
  add_dependencies(fleet_tests lanyard_cli)
endif()

# The tests that run the project's programs.
add_dependencies(integration_tests
  lanyard_cli example_quick_start example_coroutines example_application_test)
set_property(SOURCE integration/cli_test.cpp integration/cli_fleet_test.cpp
                    integration/examples_test.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS
    LANYARD_PROGRAM="$<TARGET_FILE:lanyard_cli>"
    LANYARD_QUICK_START="$<TARGET_FILE:example_quick_start>"
    LANYARD_COROUTINES="$<TARGET_FILE:example_coroutines>"
    LANYARD_APPLICATION_TEST="$<TARGET_FILE:example_application_test>")
