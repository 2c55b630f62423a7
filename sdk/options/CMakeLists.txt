target_sources(lanyard PRIVATE
  chunks_url.cpp duration.cpp ensemble.cpp fields.cpp file.cpp http_url.cpp journal_url.cpp json.cpp
  option.cpp settings.cpp spelling.cpp table.cpp url.cpp url_text.cpp validate.cpp)
target_link_libraries(lanyard PRIVATE CURL::libcurl $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
