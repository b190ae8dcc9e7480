target_sources(gfxsim_core PRIVATE
  argument_segment.cpp device.cpp dispatcher.cpp engine_name.cpp initial_state.cpp launch.cpp
  lone_wave.cpp occupancy.cpp resident_group.cpp program.cpp scheduler.cpp wave_runner.cpp)
