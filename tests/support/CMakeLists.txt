add_library(gfxsim_test_support STATIC process.cpp toolchain.cpp)
target_link_libraries(gfxsim_test_support PUBLIC gfxsim_core)
