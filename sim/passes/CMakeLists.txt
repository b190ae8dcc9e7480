target_sources(gfxsim_core PRIVATE live.cpp liveness.cpp probes.cpp)
