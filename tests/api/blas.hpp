// Calls libweft.so through its BLAS names.
#pragma once

#include <dlfcn.h>

#include <string>

#include "tests/support/draw.hpp"

namespace weft::test {

/// From libweft.so itself, whatever other BLAS is loaded.
inline void* weft_symbol(const std::string& name) {
  static void* const library = dlopen(WEFT_LIBRARY, RTLD_NOW);
  return dlsym(library, name.c_str());
}

template <class T>
std::string gemm_name() {
  return std::string(1, "sdcz"[(is_complex<T> ? 2 : 0) + (sizeof(Real<T>) == 8 ? 1 : 0)]) + "gemm";
}

template <class T, class Int = int>
using FortranGemm = void (*)(const char*, const char*, const Int*, const Int*, const Int*, const T*, const T*,
                             const Int*, const T*, const Int*, const T*, T*, const Int*);

/// A matrix as a BLAS sees it. `by_rows` is the layout of the whole call.
struct BlasOperand {
  template <class T>
  BlasOperand(const View<T>& view, bool by_rows) {
    const Index inner = by_rows ? view.col_stride : view.row_stride;
    const Index outer = by_rows ? view.row_stride : view.col_stride;
    const bool plain = inner == 1 && !view.conjugated && outer >= (by_rows ? view.cols : view.rows);
    op = plain ? 0 : view.conjugated ? 2 : 1;
    leading = plain ? outer : inner;
  }

  int op;  ///< N, T or C
  Index leading;
};

template <class T, class Int = int>
void fortran_gemm(const Product<T>& p, const char* letters = "NTC") {
  static const auto gemm =
      reinterpret_cast<FortranGemm<T, Int>>(weft_symbol(gemm_name<T>() + (sizeof(Int) == 8 ? "_64_" : "_")));
  const BlasOperand a(p.a, false);
  const BlasOperand b(p.b, false);
  const auto integer = [](Index value) { return static_cast<Int>(value); };
  const std::array n{integer(p.c.rows),  integer(p.c.cols),  integer(p.a.cols),
                     integer(a.leading), integer(b.leading), integer(p.c.col_stride)};
  gemm(letters + a.op, letters + b.op, n.data(), &n[1], &n[2], &p.alpha, p.a.origin.get(), &n[3],
       p.b.origin.get(), &n[4], &p.beta, p.c.origin.get(), &n[5]);
}

/// A case that BLAS can express, with C stored as `by_rows` says.
inline Case for_blas(Case spec, bool by_rows = false) {
  spec.c.row_major = by_rows;
  for (Storing* layout : {&spec.a, &spec.b, &spec.c}) {
    layout->spacing = 1;
    layout->conjugated = layout->conjugated && layout->row_major != by_rows;
  }
  return spec;
}

/// Ragged shapes for every path (small, cached, tall, wide, deep and split, shallow, packed and threaded),
/// each with every transpose.
inline std::vector<Case> cases_for_every_path() {
  std::vector<Case> cases;
  for (const Shape& shape : {Shape{3, 5, 7},
                             {19, 23, 3},
                             {67, 53, 61},
                             {1201, 3, 301},
                             {3, 1201, 301},
                             {5, 3, 70001},
                             {601, 701, 3},
                             {331, 431, 531}}) {
    for (const int transposes : {0, 1, 2, 3}) {
      cases.push_back(
          {.shape = shape, .a = {transposes / 2 == 1, 1}, .b = {transposes % 2 == 1, 2}, .c = {false, 3}});
    }
  }
  return cases;
}

}  // namespace weft::test
