find_package(nlohmann_json REQUIRED)

add_library(gfxsim_decoder OBJECT
  constant_bus.cpp constants.cpp decoder.cpp descriptor_table.cpp encoder.cpp
  instruction.cpp memory_class.cpp operand_sizes.cpp print_constants.cpp print_immediates.cpp
  print_modifiers.cpp printer.cpp shrink.cpp word_stream.cpp)
target_link_libraries(gfxsim_decoder PUBLIC gfxsim_isa PRIVATE nlohmann_json::nlohmann_json)
