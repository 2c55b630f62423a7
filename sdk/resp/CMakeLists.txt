target_sources(lanyard PRIVATE frame.cpp scanner.cpp writer.cpp)
