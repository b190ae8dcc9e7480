target_sources(gfxsim_core PRIVATE block.cpp sync.cpp)
