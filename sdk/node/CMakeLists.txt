target_sources(lanyard PRIVATE
  connection.cpp node.cpp pipeline.cpp questions.cpp refusal.cpp report.cpp)
