target_sources(lanyard PRIVATE chunk.cpp envelope.cpp fetch.cpp head.cpp inspect.cpp key.cpp
                               publication.cpp reader.cpp window.cpp writer.cpp)
