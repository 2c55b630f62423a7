target_sources(lanyard PRIVATE digest.cpp errors.cpp fork.cpp freshness.cpp hazard.cpp index.cpp
                               lookup.cpp pages.cpp snapshot.cpp sorter.cpp)
