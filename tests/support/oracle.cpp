#include "tests/support/oracle.hpp"

#include <blis.h>

namespace weft::test {
namespace {

template <class T>
obj_t attach(const View<const T>& view) {
  constexpr bool single = sizeof(Real<T>) == 4;
  const num_t type =
      is_complex<T> ? (single ? BLIS_SCOMPLEX : BLIS_DCOMPLEX) : (single ? BLIS_FLOAT : BLIS_DOUBLE);
  obj_t object;
  bli_obj_create_with_attached_buffer(type, view.rows, view.cols, const_cast<T*>(view.origin.get()),
                                      view.row_stride, view.col_stride, &object);
  if (view.conjugated) bli_obj_set_conj(BLIS_CONJUGATE, &object);
  return object;
}

}  // namespace

template <class T>
void blis_multiply(const Product<T>& product) {
  bli_init();
  bli_error_checking_level_set(BLIS_NO_ERROR_CHECKING);  // it refuses some strides that do not overlap
  obj_t alpha = attach<T>({{&product.alpha}, 1, 1, 1, 1});
  obj_t beta = attach<T>({{&product.beta}, 1, 1, 1, 1});
  obj_t a = attach<T>(product.a);
  obj_t b = attach<T>(product.b);
  obj_t c = attach<T>(product.c);
  rntm_t one_thread;
  bli_rntm_init(&one_thread);
  bli_rntm_set_num_threads(1, &one_thread);
  bli_gemm_ex(&alpha, &a, &b, &beta, &c, nullptr, &one_thread);
}

#define WEFT_INSTANTIATE(T) template void blis_multiply(const Product<T>&);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft::test
