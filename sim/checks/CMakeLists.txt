target_sources(gfxsim_core PRIVATE footprint.cpp observers.cpp static_check.cpp tally.cpp
  unreached_code.cpp)

target_sources(gfxsim_core PRIVATE
  encoding_rules.cpp encoding/dual_issue.cpp encoding/illegal_encodings.cpp encoding/modifiers.cpp
  encoding/operands.cpp encoding/registers.cpp encoding/report.cpp encoding/subject.cpp)

target_sources(gfxsim_core PRIVATE
  implicit/blind_reads.cpp implicit/touched_state.cpp implicit/undeclared_state.cpp
  implicit/unwritten_state.cpp)

target_sources(gfxsim_core PRIVATE paths/code_words.cpp paths/flow_graph.cpp paths/known_scalars.cpp
  paths/routine.cpp)

target_sources(gfxsim_core PRIVATE
  counters/model.cpp counters/pending.cpp counters/report.cpp counters/waitcnt.cpp)

target_sources(gfxsim_core PRIVATE
  hazards/conditions.cpp hazards/exposed.cpp hazards/model.cpp hazards/operands.cpp
  hazards/participation.cpp hazards/pending.cpp hazards/report.cpp hazards/wait_states.cpp)

target_sources(gfxsim_core PRIVATE
  uninit/accesses.cpp uninit/addresses.cpp uninit/body_trace.cpp uninit/frame_shadow.cpp
  uninit/memory_shadow.cpp uninit/moves.cpp uninit/node_values.cpp uninit/observer.cpp
  uninit/products.cpp uninit/pure_ops.cpp uninit/uses.cpp)

target_sources(gfxsim_core PRIVATE
  races/acquisition.cpp races/barriers.cpp races/channels.cpp races/group_watch.cpp races/judge.cpp
  races/kinds.cpp races/knowledge.cpp races/observer.cpp races/report.cpp races/touches.cpp)
