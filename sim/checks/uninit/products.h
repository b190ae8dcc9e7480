#pragma once

#include "sim/checks/uninit/group_shadow.h"
#include "sim/matrix/product.h"

namespace gfxsim::sim::uninit {

/// An element of D depends on its row of A, its column of B and its own element of C, so the
/// unwritten margins of a padded matrix spoil only the margins of the result.
void follow_product(const Step& step, const matrix::Product& product);

}  // namespace gfxsim::sim::uninit
