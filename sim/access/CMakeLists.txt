target_sources(gfxsim_core PRIVATE
  announcer.cpp locate.cpp placement.cpp tensor.cpp transfer.cpp updates.cpp)
target_sources(gfxsim_core PRIVATE buffer.cpp buffer_descriptor.cpp)
target_sources(gfxsim_core PRIVATE
  image.cpp image_descriptor.cpp texel_format.cpp texel_registers.cpp)
foreach(backend portable avx2)
  target_sources(gfxsim_${backend} PRIVATE announce_whole_wave.cpp scatter.cpp whole_wave.cpp)
endforeach()
