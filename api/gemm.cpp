// The C++ interface: checks its arguments and hands them on.
#include "gemm/gemm.hpp"

#include <weft/weft.hpp>

#include "distribution/native.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/prepacked.hpp"
#include "gemm/threads.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"

namespace weft {
namespace {

template <class T>
View<T> view_of(const MatrixRef<T>& matrix) {
  return {{matrix.data},     matrix.rows,       matrix.cols,
          matrix.row_stride, matrix.col_stride, is_complex<std::remove_const_t<T>> && matrix.conjugated};
}

[[noreturn, gnu::cold]] void refuse(std::string_view why) { throw InputError("weft::gemm: {}", why); }

[[noreturn, gnu::cold]] void refuse_shapes(std::array<Index, 6> sides) {
  refuse(fmt::format("A is {}x{}, B is {}x{} and C is {}x{}; they must be MxK, KxN and MxN", sides[0],
                     sides[1], sides[2], sides[3], sides[4], sides[5]));
}

template <class T>
void check(const Product<T>& product) {
  const auto& [alpha, a, b, beta, c] = product;
  if (a.rows != c.rows || b.cols != c.cols || a.cols != b.rows || (c.rows | c.cols | a.cols) < 0) {
    refuse_shapes({a.rows, a.cols, b.rows, b.cols, c.rows, c.cols});
  }
  if (c.conjugated) refuse("C is conjugated; conjugate A and B instead");
  if (c.rows == 0 || c.cols == 0) return;
  if (c.origin.base == nullptr ||
      ((a.origin.base == nullptr || b.origin.base == nullptr) && product.shape().k > 0)) {
    refuse("a matrix has entries but no data; pass its address");
  }
  if ((c.row_stride == 0 && c.rows > 1) || (c.col_stride == 0 && c.cols > 1)) {
    refuse("C has a stride of zero, so its entries overlap; give its real strides");
  }
}

std::optional<Index> chosen(Index value, std::string_view name, Index most = max_extent) {
  if (value < 0 || value > most)
    refuse(fmt::format("{} is {}; give 1 to {}, or 0 to leave it to weft", name, value, most));
  return value == 0 ? std::nullopt : std::optional(value);
}

bool steers_plan(const GemmOptions& options) {
  return (options.mr | options.nr | options.kc | options.mc | options.nc | options.grid_rows |
          options.grid_cols) != 0;
}

void check_packing(std::optional<PackedFor> a, std::optional<PackedFor> b, const GemmOptions& options) {
  if (steers_plan(options)) refuse("a packed operand fixes the plan; give no option but threads");
  if ((a && !a->is_a) || (b && b->is_a))
    refuse("an operand was packed for the other side; use pack_a for A and pack_b for B");
  if (a && b && a->c_storage != b->c_storage)
    refuse("A and B were packed for different storage of C; give pack_a and pack_b the same");
}

template <class T>
void run_prepacked(const Product<T>& product, const Operand<T>& a, const Operand<T>& b,
                   const GemmOptions& options) {
  const auto* packed_a = static_cast<const Prepacked<T>*>(a.packed);
  const auto* packed_b = static_cast<const Prepacked<T>*>(b.packed);
  multiply_prepacked(product, packed_a, packed_b, chosen(options.threads, "threads", max_threads));
}

template <class T>
void run_planned(const Product<T>& product, const GemmOptions& options) {
  PlanRequest request;
  request.mr = chosen(options.mr, "mr");
  request.nr = chosen(options.nr, "nr");
  request.kc = chosen(options.kc, "kc");
  request.mc = chosen(options.mc, "mc");
  request.nc = chosen(options.nc, "nc");
  const auto threads = chosen(options.threads, "threads", max_threads);
  const auto rows = chosen(options.grid_rows, "grid_rows", max_grid_side);
  const auto cols = chosen(options.grid_cols, "grid_cols", max_grid_side);
  if (!rows && !cols) return multiply_planned(product, request, threads);
  const ThreadLease lease(estimated_cycles(product.shape(), host_traits<T>()), threads);
  NativeRun<T>(product, host_kernel<T>(),
               {lease.threads(), GridShape{rows.value_or(1), cols.value_or(1)}, request})();
}

template <class T>
[[gnu::noinline]] void check_and_run(T alpha, const Operand<T>& a, const Operand<T>& b, T beta,
                                     const MatrixRef<T>& c, const GemmOptions& options) {
  const Product<T> product{alpha, view_of(a.matrix), view_of(b.matrix), beta, view_of(c)};
  check(product);
  if (a.packed != nullptr || b.packed != nullptr) return run_prepacked(product, a, b, options);
  run_planned(product, options);
}

/// A small product stays in registers from here to its tile.
template <class T>
void run(T alpha, const Operand<T>& a, const Operand<T>& b, T beta, const MatrixRef<T>& c,
         const GemmOptions& options) {
  const Kernel<T>* const kernel = host_kernel_if_known<T>();
  const bool plain = kernel != nullptr && a.packed == nullptr && b.packed == nullptr &&
                     !steers_plan(options) && options.threads >= 0 && options.threads <= max_threads;
  const Product<T> product{alpha, view_of(a.matrix), view_of(b.matrix), beta, view_of(c)};
  if (plain) check(product);
  if (a.packed_for || b.packed_for) check_packing(a.packed_for, b.packed_for, options);
  if (plain && multiply_if_small(*kernel, product)) return;
  check_and_run(alpha, a, b, beta, c, options);
}

/// Micro-panels would only keep a small matrix from the small products' path.
template <class T>
Packed<T> plain_copy(const View<const T>& view, PackedFor use) {
  auto memory = std::make_shared<const Pages>(view.rows * view.cols * bytes_of<T>);
  MatrixRef<T> copied =
      (use.c_storage == Storage::row_major ? row_major<T> : column_major<T>)(memory->template as<T>(),
                                                                             view.rows, view.cols, 0);
  copied.conjugated = view.conjugated;
  copy(view, view_of(copied));
  return {std::move(memory), nullptr, copied, use};
}

template <class T>
Packed<T> pack(const MatrixRef<const T>& matrix, bool is_a, Storage c_storage) {
  if (std::min(matrix.rows, matrix.cols) < 0 ||
      (matrix.data == nullptr && matrix.rows != 0 && matrix.cols != 0)) {
    throw InputError("weft::pack: the matrix has a negative size or no data; pass its address and sizes");
  }
  const View<const T> view = view_of(matrix);
  if (has_small_sides<T>({matrix.rows, matrix.cols, 1})) return plain_copy(view, {is_a, c_storage});
  const auto packed = std::make_shared<const Prepacked<T>>(is_a ? view : view.transposed(), is_a,
                                                           c_storage == Storage::row_major);
  const T* const entries = packed->operand().view.origin.get();
  return {packed, packed.get(), {entries, matrix.rows, matrix.cols, 0, 0}, {is_a, c_storage}};
}

}  // namespace

#define WEFT_DEFINE(T)                                                                                  \
  [[gnu::flatten]] void gemm(T alpha, const Operand<T>& a, const Operand<T>& b, T beta,                 \
                             const MatrixRef<T>& c, const GemmOptions& options) {                       \
    run(alpha, a, b, beta, c, options);                                                                 \
  }                                                                                                     \
  Packed<T> pack_a(const MatrixRef<const T>& a, Storage c_storage) { return pack(a, true, c_storage); } \
  Packed<T> pack_b(const MatrixRef<const T>& b, Storage c_storage) { return pack(b, false, c_storage); }
WEFT_FOR_EACH_ELEMENT(WEFT_DEFINE)

}  // namespace weft
