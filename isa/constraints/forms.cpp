#include "isa/constraints/forms.h"

#include "isa/name_pattern.h"

namespace gfxsim::isa {

bool Forms::contain(const Form& form) const {
  return (formats.empty() || formats.contains(form.layout.format)) &&
         (!modifier || modifier == form.layout.modifier) &&
         (operations.empty() || fits_any(operations, form.operation.name)) &&
         form.target.is_in(sets);
}

}  // namespace gfxsim::isa
