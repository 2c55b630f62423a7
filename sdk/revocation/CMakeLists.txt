target_sources(lanyard PRIVATE feed.cpp follower.cpp poller.cpp proofs.cpp)
