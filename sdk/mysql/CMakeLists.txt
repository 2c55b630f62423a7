if(LANYARD_WITH_MYSQL)
  target_sources(lanyard PRIVATE
    batch.cpp connection.cpp connector.cpp failure.cpp journal.cpp reader.cpp schema.cpp session.cpp
    sql.cpp writer.cpp)
  target_link_libraries(lanyard PRIVATE MariaDB::client)
else()
  target_sources(lanyard PRIVATE without_mysql.cpp)
endif()
