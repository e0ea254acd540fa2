#include "cli/blis_kernel.hpp"

#include <blis.h>

namespace weft::cli {
namespace {

template <class T>
constexpr num_t blis_type = std::is_same_v<T, float> ? BLIS_FLOAT : BLIS_DOUBLE;

template <class T>
using BlisMicroKernel = std::conditional_t<std::is_same_v<T, float>, sgemm_ukr_ft, dgemm_ukr_ft>;

cntx_t* context() {
  static cntx_t* const context = [] {
    bli_init();
    return bli_gks_query_cntx();
  }();
  return context;
}

template <class T>
void blis_tile(const TileArgs<T>& args, const T* a, const T* b, T* c, Index rows, Index cols) {
  static const auto micro_kernel = reinterpret_cast<BlisMicroKernel<T>>(
      bli_cntx_get_l3_nat_ukr_dt(blis_type<T>, BLIS_GEMM_UKR, context()));
  T* const a_panel = const_cast<T*>(a);
  T* const b_panel = const_cast<T*>(b);
  T alpha = args.alpha;
  T beta = args.beta;
  auxinfo_t next{};
  bli_auxinfo_set_next_ab(a_panel + args.depth * args.a_step, b_panel, &next);
  micro_kernel(rows, cols, args.depth, &alpha, a_panel, b_panel, &beta, c, 1, args.c_stride, &next,
               context());
}

template <class T>
Kernel<T> make_kernel(TileRow<T>& row) {
  const TileShape tile{bli_cntx_get_blksz_def_dt(blis_type<T>, BLIS_MR, context()),
                       bli_cntx_get_blksz_def_dt(blis_type<T>, BLIS_NR, context())};
  if (tile.mr > max_tile_rows || tile.nr > max_tile_cols)
    throw std::runtime_error("BLIS's tile is too large for weft");
  row.max_cols = tile.nr;
  row.by_cols.fill(&blis_tile<T>);
  Kernel<T> kernel{"blis", tile.mr, {tile}, {}, supported_kernels<T>().front()->pack, true};
  kernel.broadcast.by_rows.fill(&row);
  return kernel;
}

}  // namespace

template <class T>
const Kernel<T>& blis_kernel() {
  static TileRow<T> row;
  static const Kernel<T> kernel = make_kernel(row);
  return kernel;
}

template const Kernel<float>& blis_kernel();
template const Kernel<double>& blis_kernel();

}  // namespace weft::cli
