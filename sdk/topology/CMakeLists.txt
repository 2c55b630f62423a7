target_sources(lanyard PRIVATE
  cluster.cpp cluster_map.cpp cluster_shards.cpp
  fronts.cpp layout.cpp replication.cpp roster.cpp routing_table.cpp slot.cpp survey.cpp)
lanyard_embed_lua(store_id FLAGS allow-oom FILES store_id.lua)
