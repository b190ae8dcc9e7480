target_sources(gfxsim_core PRIVATE atomics.cpp locate.cpp updates.cpp vector_access.cpp)
target_sources(gfxsim_core PRIVATE buffer_access.cpp buffer_descriptor.cpp)
target_sources(gfxsim_portable PRIVATE whole_wave.cpp)
target_sources(gfxsim_avx2 PRIVATE whole_wave.cpp)
