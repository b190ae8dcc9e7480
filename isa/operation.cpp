#include "isa/operation.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "isa/tables.h"

namespace gfxsim::isa {
namespace {

template <class Value>
const Value* column_of(std::span<const tables::SparseCell<Value>> column,
                       const Operation& operation) {
  const auto found =
      std::ranges::lower_bound(column, operation.index, {}, &tables::SparseCell<Value>::operation);
  return found != column.end() && found->operation == operation.index ? &found->value : nullptr;
}

}  // namespace

std::span<const Operation> operations() { return tables::kOperations; }

const Operation* operation_named(std::string_view name) {
  const auto found = std::ranges::lower_bound(operations(), name, {}, &Operation::name);
  return found != operations().end() && found->name == name ? &*found : nullptr;
}

const Operation& dual_operation() { return *operation_named(DualMnemonic::kPrefix); }

const MatrixShape& matrix_shape(const Operation& operation) {
  if (const MatrixShape* shape = column_of(tables::kMatrixShapes, operation)) return *shape;
  throw std::logic_error(fmt::format("{} is no matrix product", operation.name));
}

const Conversion* conversion_of(const Operation& operation) {
  return column_of(tables::kConversions, operation);
}

std::string_view name_of(Implicit state, unsigned wave_size) {
  switch (state) {
    case Implicit::exec: return wave_size == 32 ? "exec_lo" : "exec";
    case Implicit::vcc: return wave_size == 32 ? "vcc_lo" : "vcc";
    case Implicit::scc: return "scc";
    case Implicit::m0: return "m0";
    case Implicit::mode: return "mode";
    case Implicit::flat_scratch: return "flat_scr";
  }
  return {};
}

std::vector<std::string_view> names_of(ImplicitSet states, unsigned wave_size) {
  using enum Implicit;
  std::vector<std::string_view> names;
  for (const Implicit state : {vcc, exec, scc, m0, mode, flat_scratch}) {
    if (states.contains(state)) names.push_back(name_of(state, wave_size));
  }
  return names;
}

}  // namespace gfxsim::isa
