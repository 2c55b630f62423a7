find_package(CLI11 2.1 REQUIRED)

add_executable(lanyard_cli agent.cpp command_line.cpp dev.cpp invocation.cpp main.cpp publishing.cpp
                           records.cpp revocation.cpp time.cpp uid_file.cpp)
set_target_properties(lanyard_cli PROPERTIES OUTPUT_NAME lanyard)
target_include_directories(lanyard_cli PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(lanyard_cli PRIVATE lanyard_stack CLI11::CLI11)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS LANYARD_VERSION="${PROJECT_VERSION}")
set_source_files_properties(dev.cpp PROPERTIES
  COMPILE_DEFINITIONS LANYARD_WITH_ZOOKEEPER=$<BOOL:${LANYARD_WITH_ZOOKEEPER}>)
