target_sources(gfxsim_core PRIVATE effects.cpp)
