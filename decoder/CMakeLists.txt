add_library(gfxsim_decoder INTERFACE)
