include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lanyard)
set(pkg_config_folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Paths in a .pc file start from the file itself, so that the installed tree can be moved.
file(RELATIVE_PATH pc_includedir
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# lanyard_install_library(<target> <header folder> <pkg-config name>)
function(lanyard_install_library target headers pc_name)
  install(TARGETS ${target} EXPORT lanyard INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY ${headers}/ TYPE INCLUDE)
  configure_file(cmake/${pc_name}.pc.in ${pc_name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${pkg_config_folder})
endfunction()

if(LANYARD_WITH_ZOOKEEPER)
  set(pc_zookeeper ${ZooKeeper_LIBRARY})
  install(FILES cmake/FindZooKeeper.cmake DESTINATION ${package_folder})
endif()
if(LANYARD_WITH_MYSQL)
  set(pc_mariadb ${MariaDB_LIBRARY})
  install(FILES cmake/FindMariaDB.cmake DESTINATION ${package_folder})
endif()
lanyard_install_library(lanyard include lanyard)

if(TARGET lanyard_mock)
  lanyard_install_library(lanyard_mock mock_server/include lanyard-mock)
endif()

foreach(program lanyard_cli lanyard-mock)
  if(TARGET ${program})
    install(TARGETS ${program})
  endif()
endforeach()

install(EXPORT lanyard NAMESPACE lanyard:: FILE lanyardTargets.cmake DESTINATION ${package_folder})
configure_file(cmake/lanyardConfig.cmake.in lanyardConfig.cmake @ONLY)
write_basic_package_version_file(lanyardConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lanyardConfig.cmake
              ${PROJECT_BINARY_DIR}/lanyardConfigVersion.cmake
        DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)
