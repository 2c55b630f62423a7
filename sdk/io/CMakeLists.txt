target_sources(lanyard PRIVATE loop.cpp reactor.cpp resolver.cpp stream.cpp tls.cpp waiters.cpp yielding.cpp)
