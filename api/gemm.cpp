// GEMM's C++ interface: checks its arguments and hands them on.
#include "gemm/gemm.hpp"

#include "api/checks.hpp"
#include "distribution/native.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/prepacked.hpp"
#include "gemm/threads.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"

namespace weft {
namespace {

[[noreturn, gnu::cold]] void refuse(std::string_view why) { refuse(Routine::gemm, why); }

template <class T>
void check(const Product<T>& product) {
  if (const int fault = fault_of(product); fault != 0)
    refuse(Routine::gemm, Side::left, fault, sizes_of(product));
}

std::optional<Index> chosen(Index value, std::string_view name, Index most = max_extent) {
  return chosen(Routine::gemm, value, name, most);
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
  using Sum = Accumulator<T>;
  PlanRequest request;
  request.mr = chosen(options.mr, "mr");
  request.nr = chosen(options.nr, "nr");
  request.kc = chosen(options.kc, "kc");
  request.mc = chosen(options.mc, "mc");
  request.nc = chosen(options.nc, "nc");
  const auto threads = chosen(options.threads, "threads", max_threads);
  const auto rows = chosen(options.grid_rows, "grid_rows", max_grid_side);
  const auto cols = chosen(options.grid_cols, "grid_cols", max_grid_side);
  if (!rows && !cols) return multiply_planned(host_kernel<Sum>(), product, request, threads);
  const ThreadLease lease(estimated_cycles(product.shape(), host_traits<Sum>()), threads);
  NativeRun<T>(product, host_kernel<Sum>(),
               {lease.threads(), GridShape{rows.value_or(1), cols.value_or(1)}, request})();
}

template <class T>
[[gnu::noinline]] void check_and_run(Accumulator<T> alpha, const Operand<T>& a, const Operand<T>& b,
                                     Accumulator<T> beta, const MatrixRef<T>& c, const GemmOptions& options) {
  const Product<T> product{alpha, view_of(a.matrix), view_of(b.matrix), beta, view_of(c)};
  check(product);
  if constexpr (is_blas_type<T>) {
    if (a.packed != nullptr || b.packed != nullptr) return run_prepacked(product, a, b, options);
  }
  run_planned(product, options);
}

/// A small product stays in registers from here to its tile.
template <class T>
void run(Accumulator<T> alpha, const Operand<T>& a, const Operand<T>& b, Accumulator<T> beta,
         const MatrixRef<T>& c, const GemmOptions& options) {
  const auto* const kernel = host_kernel_if_known<Accumulator<T>>();
  const bool plain = kernel != nullptr && a.packed == nullptr && b.packed == nullptr &&
                     !steers_plan(options) && options.threads >= 0 && options.threads <= max_threads;
  const Product<T> product{alpha, view_of(a.matrix), view_of(b.matrix), beta, view_of(c)};
  if (plain) check(product);
  if (a.packed_for || b.packed_for) check_packing(a.packed_for, b.packed_for, options);
  if (plain && c.rows != 1 && c.cols != 1 && multiply_if_small(*kernel, product)) return;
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

#define WEFT_DEFINE(T)                                                                                 \
  [[gnu::flatten]] void gemm(Accumulator<T> alpha, const Operand<T>& a, const Operand<T>& b,           \
                             Accumulator<T> beta, const MatrixRef<T>& c, const GemmOptions& options) { \
    run(alpha, a, b, beta, c, options);                                                                \
  }
WEFT_FOR_EACH_STORED(WEFT_DEFINE)

#define WEFT_DEFINE_PACKS(T)                                                                            \
  Packed<T> pack_a(const MatrixRef<const T>& a, Storage c_storage) { return pack(a, true, c_storage); } \
  Packed<T> pack_b(const MatrixRef<const T>& b, Storage c_storage) { return pack(b, false, c_storage); }
WEFT_FOR_EACH_ELEMENT(WEFT_DEFINE_PACKS)

}  // namespace weft
