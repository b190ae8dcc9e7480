target_sources(gfxsim_core PRIVATE
  blocks.cpp changes.cpp diff.cpp filter.cpp metadata.cpp outcome.cpp reader.cpp recorders.cpp
  records.cpp stores.cpp tracer.cpp wave_order.cpp)
