target_sources(lanyard PRIVATE address.cpp names.cpp random.cpp result.cpp text.cpp thread.cpp)
