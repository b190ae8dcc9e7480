target_sources(gfxsim_core PRIVATE code.cpp debugger.cpp memory.cpp registers.cpp waves.cpp)
