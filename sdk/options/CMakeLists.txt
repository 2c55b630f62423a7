target_sources(lanyard PRIVATE duration.cpp ensemble.cpp fields.cpp file.cpp json.cpp option.cpp
                               settings.cpp spelling.cpp table.cpp url.cpp validate.cpp)
target_link_libraries(lanyard PRIVATE CURL::libcurl $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
