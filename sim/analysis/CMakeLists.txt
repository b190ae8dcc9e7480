target_sources(gfxsim_core PRIVATE
  code_words.cpp defects.cpp flow_graph.cpp footprint.cpp known_scalars.cpp routine.cpp spinning.cpp)
