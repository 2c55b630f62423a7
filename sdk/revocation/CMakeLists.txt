target_sources(lanyard PRIVATE cursor.cpp feed.cpp journal.cpp position.cpp subject.cpp)
# A logout must get through even when the store is out of memory.
lanyard_embed_lua(now FLAGS allow-oom FILES clock.lua now.lua)
lanyard_embed_lua(verify FLAGS allow-oom FILES clock.lua verify.lua)
lanyard_embed_lua(heartbeat FLAGS allow-oom FILES clock.lua log.lua heartbeat.lua)
lanyard_embed_lua(revoke FLAGS allow-oom FILES ../pool/once.lua clock.lua log.lua revoke.lua)
