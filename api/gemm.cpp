// The C++ interface: checks its arguments and hands them to the native run.
#include <weft/weft.hpp>

#include "distribution/native.hpp"
#include "gemm/host.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"

namespace weft {
namespace {

template <class T>
View<T> view_of(const MatrixRef<T>& matrix) {
  return {{matrix.data}, matrix.rows, matrix.cols, matrix.row_stride, matrix.col_stride, matrix.conjugated};
}

template <class T>
void check(const Product<T>& product) {
  const auto& [alpha, a, b, beta, c] = product;
  if (a.rows != c.rows || b.cols != c.cols || a.cols != b.rows || std::min({c.rows, c.cols, a.cols}) < 0) {
    throw InputError("weft::gemm: A is {}x{}, B is {}x{} and C is {}x{}; they must be MxK, KxN and MxN",
                     a.rows, a.cols, b.rows, b.cols, c.rows, c.cols);
  }
  if (is_complex<T> && c.conjugated)
    throw InputError("weft::gemm: C is conjugated; conjugate A and B instead");
  if (c.rows == 0 || c.cols == 0) return;
  const bool reads_operands = product.shape().k > 0;
  if (c.origin.base == nullptr ||
      (reads_operands && (a.origin.base == nullptr || b.origin.base == nullptr))) {
    throw InputError("weft::gemm: a matrix has entries but no data; pass its address");
  }
  if ((c.rows > 1 && c.row_stride == 0) || (c.cols > 1 && c.col_stride == 0)) {
    throw InputError("weft::gemm: C has a stride of zero, so its entries overlap; give its real strides");
  }
}

std::optional<Index> chosen(Index value, std::string_view name, Index most = max_extent) {
  if (value < 0 || value > most) {
    throw InputError("weft::gemm: {} is {}; give 1 to {}, or 0 to leave it to weft", name, value, most);
  }
  return value == 0 ? std::nullopt : std::optional(value);
}

NativeOptions native_options(const GemmOptions& options) {
  NativeOptions native;
  native.threads = chosen(options.threads, "threads", 1024).value_or(default_threads());
  native.request.mr = chosen(options.mr, "mr");
  native.request.nr = chosen(options.nr, "nr");
  native.request.kc = chosen(options.kc, "kc");
  native.request.mc = chosen(options.mc, "mc");
  native.request.nc = chosen(options.nc, "nc");
  const auto rows = chosen(options.grid_rows, "grid_rows", max_grid_side);
  const auto cols = chosen(options.grid_cols, "grid_cols", max_grid_side);
  if (rows || cols) native.grid = GridShape{rows.value_or(1), cols.value_or(1)};
  return native;
}

template <class T>
void run(const Product<T>& product, const GemmOptions& options) {
  check(product);
  static const Kernel<T>& kernel = *supported_kernels<T>().front();
  NativeRun<T>(product.c.runs_down_columns() ? product : product.transposed(), kernel,
               native_options(options))();
}

}  // namespace

#define WEFT_DEFINE_GEMM(T)                                                            \
  void gemm(T alpha, const MatrixRef<const T>& a, const MatrixRef<const T>& b, T beta, \
            const MatrixRef<T>& c, const GemmOptions& options) {                       \
    run<T>({alpha, view_of(a), view_of(b), beta, view_of(c)}, options);                \
  }
WEFT_FOR_EACH_ELEMENT(WEFT_DEFINE_GEMM)

}  // namespace weft
