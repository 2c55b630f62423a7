target_sources(lanyard PRIVATE arguments.cpp cursor.cpp entries.cpp position.cpp reading.cpp
                               store_journal.cpp subject.cpp verdict.cpp)
# A logout must get through even when the store is out of memory.
lanyard_embed_lua(now FLAGS allow-oom FILES clock.lua now.lua)
lanyard_embed_lua(verify FLAGS allow-oom FILES clock.lua verify.lua)
lanyard_embed_lua(heartbeat FLAGS allow-oom FILES clock.lua log.lua heartbeat.lua)
lanyard_embed_lua(revoke FLAGS allow-oom FILES ../pool/once.lua clock.lua log.lua revoke.lua)
lanyard_embed_lua(cutoffs FLAGS no-writes FILES cutoffs.lua)
lanyard_embed_lua(chunk_key FLAGS allow-oom FILES chunk_key.lua)
