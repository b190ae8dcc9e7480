target_sources(gfxsim_core PRIVATE tally.cpp)
