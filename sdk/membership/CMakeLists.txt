target_sources(lanyard PRIVATE entry.cpp)

if(LANYARD_WITH_ZOOKEEPER)
  target_sources(lanyard PRIVATE election.cpp handle.cpp registration.cpp servers.cpp session.cpp
                                 watch.cpp)
  target_link_libraries(lanyard PRIVATE ZooKeeper::mt)
else()
  target_sources(lanyard PRIVATE without_zookeeper.cpp)
endif()
