target_sources(lanyard PRIVATE backends.cpp client.cpp mysql_link.cpp publisher.cpp
                               record_calls.cpp revocation_calls.cpp)
