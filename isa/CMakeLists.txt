add_library(gfxsim_isa OBJECT target.cpp)
target_link_libraries(gfxsim_isa PUBLIC fmt::fmt)
