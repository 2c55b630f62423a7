add_library(lanyard STATIC)
add_library(lanyard::lanyard ALIAS lanyard)
target_compile_features(lanyard PUBLIC cxx_std_20)
target_include_directories(lanyard
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(lanyard
  PUBLIC Threads::Threads
  PRIVATE OpenSSL::SSL OpenSSL::Crypto $<BUILD_INTERFACE:Boost::headers>)

# For the project's own programs, which also use the headers in this folder.
add_library(lanyard_internal INTERFACE)
target_include_directories(lanyard_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(lanyard_internal INTERFACE lanyard Boost::headers OpenSSL::SSL)

include(${PROJECT_SOURCE_DIR}/cmake/EmbedLua.cmake)

# Each folder depends only on those above it.
add_subdirectory(base)
add_subdirectory(options)
add_subdirectory(objects)
add_subdirectory(membership)
add_subdirectory(resp)
add_subdirectory(index)
add_subdirectory(io)
add_subdirectory(node)
add_subdirectory(topology)
add_subdirectory(pool)
add_subdirectory(records)
add_subdirectory(journal)
add_subdirectory(chunks)
add_subdirectory(revocation)
add_subdirectory(mysql)
add_subdirectory(client)
