target_sources(lanyard PRIVATE client.cpp record_calls.cpp revocation_calls.cpp)
