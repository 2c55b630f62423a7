# A comma would split a generator expression.
string(REPLACE "," " " sanitizers "${LANYARD_SANITIZE}")

add_library(campaign_checker STATIC checker.cpp history.cpp)
target_include_directories(campaign_checker PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(campaign_checker PUBLIC lanyard_internal)
target_link_libraries(fault_tests PRIVATE campaign_checker)

# One entry for each mutant, so that a patch is mended together with the code that it changes.
file(GLOB mutants CONFIGURE_DEPENDS mutants/*.patch)
foreach(mutant IN LISTS mutants)
  cmake_path(GET mutant STEM name)
  add_test(NAME faults/campaign/mutants/${name}
           COMMAND patch --dry-run --force --fuzz=0 --strip=1 --input=${mutant}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

if(NOT LANYARD_WITH_ZOOKEEPER)
  return()
endif()

# Not linked to the test support, so that a mutant has little to build.
add_executable(campaign_client client.cpp recorder.cpp
                               ${PROJECT_SOURCE_DIR}/tests/support/descriptors.cpp)
target_link_libraries(campaign_client PRIVATE campaign_checker)

find_package(CLI11 2.1 REQUIRED)
add_executable(campaign main.cpp schedule.cpp site.cpp summary.cpp)
target_link_libraries(campaign PRIVATE campaign_checker lanyard_test_support CLI11::CLI11)
target_compile_definitions(campaign PRIVATE
  LANYARD_CAMPAIGN_CLIENT="$<TARGET_FILE:campaign_client>"
  LANYARD_SANITIZED=$<BOOL:${sanitizers}>)
add_dependencies(campaign campaign_client)

# Each kind of fault once. The default staleness bound would outlast the run.
add_test(NAME faults/campaign/short COMMAND campaign --faults 12 --engine redis --max-staleness 1s)
set_tests_properties(faults/campaign/short PROPERTIES TIMEOUT 300)
