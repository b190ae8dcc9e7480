# A new check needs no line here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(gfxsim_core PRIVATE ${sources})
