#include "decoder/memory_class.h"

namespace gfxsim::decoder {

isa::CounterClass counter_class_of(const Instruction& instruction) {
  using enum isa::CounterClass;
  const isa::CounterClass usual = instruction.operation().counter_class;
  const auto returns = [&] { return instruction.operand(Role::result).kind != OperandKind::none; };
  switch (usual) {
    case load: return instruction.field(Field::lds) != 0 ? load_to_lds : usual;
    case returning_atomic: return returns() ? usual : store;
    case flat_load:
      if (instruction.field(Field::lds) != 0) return load_to_lds;
      return returns() ? usual : flat_store;
    case lds: return instruction.field(Field::gds) != 0 ? gds : usual;
    case color_export: return isa::export_class(instruction.field(Field::target));
    default: return usual;
  }
}

isa::Scope scope_of(const Instruction& instruction) {
  const auto has_set = [&](Field field) { return instruction.field(field) != 0; };
  return isa::scope_of(instruction.target(), instruction.operation(),
                       {.glc = has_set(Field::glc),
                        .dlc = has_set(Field::dlc),
                        .scc = has_set(Field::scc),
                        .sc0 = has_set(Field::sc0),
                        .sc1 = has_set(Field::sc1),
                        .scope = static_cast<uint8_t>(instruction.field(Field::scope))});
}

}  // namespace gfxsim::decoder
