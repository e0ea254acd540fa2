// BLIS as the oracle. Its own interface is used, which no BLAS name of weft's can shadow.
#pragma once

#include "tests/support/operands.hpp"

namespace weft::test {

template <class T>
void blis_multiply(const Product<T>& product);

/// Whether `multiply(product)` leaves C, and the gaps in it, as BLIS does.
template <class T, class Multiply>
bool agrees_with_blis(const Case& spec, Multiply&& multiply) {
  const Operands<T> ours(spec);
  const Operands<T> theirs(spec);
  multiply(ours.product());
  blis_multiply(theirs.product());
  return ours.c.storage() == theirs.c.storage();
}

}  // namespace weft::test
