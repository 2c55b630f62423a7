add_library(lanyard_stack STATIC EXCLUDE_FROM_ALL
  cluster.cpp cluster_view.cpp descriptor.cpp directory.cpp files.cpp port.cpp process.cpp
  replica_set.cpp sentinels.cpp shell.cpp slot_move.cpp socket.cpp spawn.cpp store_server.cpp wait.cpp
  mariadb_server.cpp minio_server.cpp zookeeper_server.cpp)
target_include_directories(lanyard_stack PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(lanyard_stack PUBLIC lanyard_internal)
