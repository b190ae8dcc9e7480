target_sources(gfxsim_core PRIVATE
  builder.cpp
  context.cpp
  float_control.cpp
  issue_cost.cpp
  lower.cpp
  memory.cpp
  operands.cpp
  routing.cpp
  rules/barriers.cpp
  rules/control.cpp
  rules/hardware_registers.cpp
  rules/permutes.cpp
  rules/register_moves.cpp
  scalar_alu.cpp
  vector_alu.cpp
  vector_sources.cpp
)
