target_sources(gfxsim_core PRIVATE argument_segment.cpp device.cpp launch.cpp)
