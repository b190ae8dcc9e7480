target_sources(gfxsim_core PRIVATE
  baseline.cpp diagnostic.cpp identity.cpp json_report.cpp remarks.cpp sarif.cpp)
set_property(SOURCE sarif.cpp TARGET_DIRECTORY gfxsim_core
  PROPERTY COMPILE_DEFINITIONS GFXSIM_VERSION="${PROJECT_VERSION}")
