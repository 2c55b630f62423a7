target_sources(lanyard PRIVATE address.cpp bounds.cpp names.cpp random.cpp result.cpp text.cpp thread.cpp)
