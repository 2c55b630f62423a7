target_sources(lanyard PRIVATE digest.cpp errors.cpp filter.cpp fork.cpp freshness.cpp hazard.cpp
                               index.cpp lookup.cpp pages.cpp snapshot.cpp sorter.cpp)
# Each lookup reads two clocks, and is short enough for a jump through the PLT to show.
set_source_files_properties(lookup.cpp TARGET_DIRECTORY lanyard PROPERTIES COMPILE_OPTIONS -fno-plt)
