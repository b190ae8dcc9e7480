#pragma once

#include "isa/matrix_shape.h"

namespace gfxsim::sim::matrix {

using isa::Element;
using Shape = isa::MatrixShape;

}  // namespace gfxsim::sim::matrix
