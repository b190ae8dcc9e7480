target_sources(gfxsim_core PRIVATE encoding_rules.cpp tally.cpp)
