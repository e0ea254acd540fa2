#include "tests/support/oracle.hpp"

#include <blis.h>

#include <vector>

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

/// BLIS's AVX2 kernels read past the end of a matrix, and the tests' operands end at an unreadable page.
template <class T>
struct Padded {
  explicit Padded(const View<const T>& matrix)
      : storage(static_cast<std::size_t>((matrix.rows + 16) * (matrix.cols + 16))),
        view{{storage.data()}, matrix.rows, matrix.cols, 1, matrix.rows + 2, matrix.conjugated} {
    copy(matrix, view);
  }

  std::vector<T> storage;
  View<T> view;
};

}  // namespace

template <class T>
void blis_multiply(const Product<T>& product) {
  bli_init();
  const Range depth{0, product.shape().k};
  const Padded<T> a_copy(product.a.block({0, product.c.rows}, depth));
  const Padded<T> b_copy(product.b.block(depth, {0, product.c.cols}));
  const Padded<T> c_copy(product.c);
  obj_t alpha = attach<T>({{&product.alpha}, 1, 1, 1, 1});
  obj_t beta = attach<T>({{&product.beta}, 1, 1, 1, 1});
  obj_t a = attach<T>(a_copy.view);
  obj_t b = attach<T>(b_copy.view);
  obj_t c = attach<T>(c_copy.view);
  rntm_t one_thread;
  bli_rntm_init(&one_thread);
  bli_rntm_set_num_threads(1, &one_thread);
  bli_gemm_ex(&alpha, &a, &b, &beta, &c, nullptr, &one_thread);
  copy(c_copy.view, product.c);
}

#define WEFT_INSTANTIATE(T) template void blis_multiply(const Product<T>&);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft::test
