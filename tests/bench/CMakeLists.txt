find_package(CLI11 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(mariadb REQUIRED IMPORTED_TARGET libmariadb)

add_executable(bench async_gets.cpp blocking_calls.cpp failover.cpp failover_run.cpp lookups.cpp
                     main.cpp measure.cpp propagation.cpp report.cpp sessions.cpp)
target_sources(bench PRIVATE cold_start.cpp publishing.cpp)
target_include_directories(bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench PRIVATE lanyard_stack CLI11::CLI11 PkgConfig::hiredis PkgConfig::mariadb
                                    PkgConfig::xxhash)

add_executable(bench_probe probe.cpp)
target_include_directories(bench_probe PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_probe PRIVATE lanyard)

# Boost.Redis needs a newer Boost than the library does, so it gets a program to itself.
add_executable(bench_boost_redis boost_redis.cpp)
set(newer_boost ${PROJECT_SOURCE_DIR}/build/deps/boost/include)
if(EXISTS ${newer_boost}/boost/redis.hpp)
  target_include_directories(bench_boost_redis SYSTEM PRIVATE ${newer_boost})
  target_compile_definitions(bench_boost_redis PRIVATE LANYARD_HAVE_BOOST_REDIS)
endif()
target_link_libraries(bench_boost_redis PRIVATE OpenSSL::SSL Threads::Threads)

add_dependencies(bench bench_probe bench_boost_redis)
