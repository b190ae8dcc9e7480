target_sources(gfxsim_core PRIVATE program.cpp run_wave.cpp)
