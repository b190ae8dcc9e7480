target_sources(gfxsim_core PRIVATE memory.cpp workgroup.cpp)
