// An independent check of a product, in time proportional to the size of its matrices.
//
// A random vector screens every row: C·x against alpha·A·(B·x) + beta·C₀·x, in double precision. Summed over
// a row, the classical error bound is too loose to judge by, so the screen only ranks the rows. The worst are
// recomputed, and each of their entries is held to the bound. A right product therefore always passes, and a
// wrong row is found whenever it stands out from the rounding noise of the others.
#pragma once

#include <optional>
#include <string>

#include "gemm/view.hpp"

namespace weft::cli {

/// Describes a wrong entry of `product.c`, if there is one. `c_before` is read only if beta is not zero. No
/// term met more than `depth` roundings in its sum. Each view must be contiguous along one axis.
template <class T>
std::optional<std::string> find_fault(const Product<T>& product, View<const T> c_before, Index depth);

}  // namespace weft::cli
