target_sources(gfxsim_core PRIVATE
  agent.cpp argument_segment.cpp code_cache.cpp device.cpp dispatcher.cpp engine_name.cpp
  execution.cpp initial_state.cpp kernel_code.cpp launch.cpp listeners.cpp lone_wave.cpp module.cpp
  occupancy.cpp program.cpp resident_group.cpp runtime.cpp scheduler.cpp wave_runner.cpp)
