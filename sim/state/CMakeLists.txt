target_sources(gfxsim_core PRIVATE global_share.cpp memory.cpp workgroup.cpp)
