// Checks the kernels against plain loops. It needs only Highway's headers, so it is easy to cross-compile.
#include <cstdio>

#include "gemm/micro_kernel.hpp"
#include "tests/support/operands.hpp"

namespace weft::test {
namespace {

template <class T>
T entry(const View<const T>& view, Index i, Index j) {
  if constexpr (is_complex<T>) return view.conjugated ? std::conj(view(i, j)) : view(i, j);
  return view(i, j);
}

/// One tile, on operands packed or not as its form needs.
template <class T>
bool tile_is_right(const Kernel<T>& kernel, TileForm form, const Shape& shape, bool a_by_rows) {
  const Case spec{.shape = shape,
                  .a = {a_by_rows, 1, 1, shape.k % 2 == 1},
                  .c = {false, 1},
                  .alpha = {2, 1},
                  .beta = {-1, 2}};
  const Operands<T> ours(spec);
  const Operands<T> plain(spec);
  const Product<T> p = ours.product();
  std::vector<T> packed(static_cast<std::size_t>(shape.m * shape.k));
  View<const T> a = p.a;
  if (form == TileForm::broadcast) {
    kernel.pack({shape.m, shape.k, a.row_stride, a.col_stride, shape.m, shape.m, 0}, a.origin.get(),
                packed.data());
    a = {{packed.data()}, shape.m, shape.k, 1, shape.m, a.conjugated};
  }
  RegisterKernel<T>(kernel.tiles(form), p.alpha, in_place(a), in_place(p.b.transposed()), p.beta,
                    p.c.col_stride)(a.origin.get(), p.b.origin.get(), p.c);
  for_each_entry(plain.c.view(), [&](Index i, Index j) {
    T sum{};
    for (Index k = 0; k < shape.k; ++k) sum += entry(p.a, i, k) * entry(p.b, k, j);
    plain.c.view()(i, j) = p.alpha * sum + p.beta * plain.c.view()(i, j);
  });
  return ours.c.storage() == plain.c.storage();
}

template <class T>
int count_wrong(const Kernel<T>& kernel) {
  int tiles = 0;
  int wrong = 0;
  for (const TileForm form : {TileForm::broadcast, TileForm::dot}) {
    for (Index m = 1; m <= kernel.tiles(form).best.mr; ++m) {
      for (Index n = 1; n <= kernel.tiles(form).max_cols(m); ++n, ++tiles) {
        for (const Index k : {1, 6, 35})
          wrong += tile_is_right(kernel, form, {m, n, k}, form == TileForm::dot || (n + k) % 2 == 0) ? 0 : 1;
      }
    }
  }
  std::printf("%s %s: %d tile shapes, %d wrong\n", kernel.name.data(), dtype_of<T>.name.data(), tiles, wrong);
  return wrong;
}

}  // namespace
}  // namespace weft::test

int main() try {
  using namespace weft;
  int wrong = 0;
  for (const Dtype& dtype : dtypes) {
    visit(dtype, [&]<class T>(T) {
      for (const Kernel<T>* kernel : supported_kernels<T>()) wrong += test::count_wrong(*kernel);
    });
  }
  return wrong == 0 ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
