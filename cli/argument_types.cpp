#include "cli/argument_types.h"

#include "cli/log.h"
#include "isa/error.h"

namespace gfxsim::cli {
namespace {

void require_matching_type(size_t argument, const ArgumentSpec& spec,
                           const sim::ParameterType& declared) {
  const ScalarType* wanted = scalar_type_for(declared.required_element());
  if (spec.type == nullptr || wanted == nullptr) return;
  if (!sim::numbers_match(declared.element, spec.type->number_name)) {
    throw InputError(
        "argument {} is declared {}, so its type is {}, not {}\n"
        "to pass bits on purpose, use u{} or {}",
        argument, declared.name, wanted->name, spec.type->name, 8 * wanted->bytes,
        spec.buffer ? "u8" : "bytes:HEX");
  }
  // `u32:2` for a float is allowed, as bits, but is easily typed for `f32:2`.
  if (!spec.buffer && wanted->kind == ScalarType::Kind::floating && spec.type != wanted) {
    log(Severity::warning,
        fmt::format("argument {} is declared {}, and gets the bits of the {} unconverted", argument,
                    declared.name, spec.type->name));
  }
}

}  // namespace

void require_matching_types(std::span<const ArgumentSpec> specs,
                            std::span<const sim::ParameterType> declared) {
  for (size_t i = 0; i < std::min(specs.size(), declared.size()); ++i)
    require_matching_type(i, specs[i], declared[i]);
}

void require_matching_array(size_t argument, const sim::ParameterType& declared,
                            std::string_view held) {
  if (sim::numbers_match(declared.required_element(), held)) return;
  throw InputError(
      "the array holds {}, and argument {} is declared {}; convert it to {}\n"
      "to pass its bits on purpose, save a view of it as uint{} or uint8",
      held, argument, declared.name, declared.element, sim::bits_of_number(declared.element));
}

}  // namespace gfxsim::cli
