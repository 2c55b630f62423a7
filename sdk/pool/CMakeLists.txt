target_sources(lanyard PRIVATE
  call.cpp dispatcher.cpp engine.cpp ledger.cpp ping.cpp pool.cpp riders.cpp testimony.cpp wire.cpp)
