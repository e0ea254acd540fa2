// Whatever decides the order of summation follows from the shape alone. Threads only share out y, or parts
// that are there in any case.
#include "gemm/vector/matvec.hpp"

#include <bit>

#include "gemm/five_loops.hpp"
#include "gemm/native_node.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/one_core.hpp"
#include "gemm/operation.hpp"
#include "gemm/pages.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

constexpr double short_cycles = 20000;  // too few for a second thread or a second part
constexpr double cached_cycles = 1e6;   // a matrix of 16 MB

template <class T>
constexpr Index block_rows = sweep_block_bytes / bytes_of<T>;

/// The same entries of y and of the sums have the same index.
template <class T>
void attach_sums(Sweep<T>& sweep, const View<T>& row_sums, const View<T>& col_sums) {
  if (sweep.form != SweepForm::turned) sweep.row_sums = row_sums;
  if (sweep.form != SweepForm::plain) sweep.col_sums = col_sums;
}

/// For when memory has run out: the blocks of a symmetric matrix beside and below one on its diagonal.
template <class T>
[[gnu::noinline]] void sweep_beside(const SweepKernel<T>& kernel, Sweep<T> sweep, Range outputs) {
  const Range before{0, outputs.begin};
  const Range after{outputs.end(), sweep.a.rows - outputs.end()};
  const bool lower = sweep.stairs.down > 0;
  sweep.form = SweepForm::plain;
  sweep_down(OneCore{}, block_rows<T>, kernel, sweep.block(outputs, lower ? before : after));
  sweep.form = SweepForm::turned;
  sweep_down(OneCore{}, block_rows<T>, kernel, sweep.block(lower ? after : before, outputs));
}

/// Up to one block of y, from start to end.
template <class T>
void multiply_on_stack(const SweepKernel<T>& kernel, const MatVec<T>& product, Sweep<T> sweep,
                       Range outputs) {
  alignas(buffer_alignment) std::array<std::byte, sweep_block_bytes> room;
  T* const own = reinterpret_cast<T*>(room.data());
  std::fill_n(own, outputs.size, T{});
  const View<T> sums{{own, -outputs.begin}, outputs.end(), 1};
  attach_sums(sweep, sums, sums);
  const Range rows = sweep.form == SweepForm::turned ? Range{0, sweep.a.rows} : outputs;
  const Range cols = sweep.form == SweepForm::plain ? Range{0, sweep.a.cols} : outputs;
  sweep_down(OneCore{}, block_rows<T>, kernel, sweep.block(rows, cols));
  if (sweep.form == SweepForm::both && outputs.size < sweep.a.rows) sweep_beside(kernel, sweep, outputs);
  finish(kernel, product.alpha, own, sweep.a.conjugated, product.beta, product.c.block(outputs, {0, 1}));
}

/// Into how many parts the terms of each sum are cut. A part must be long enough to repay its own sums.
template <class T>
Index parts_of_sums(const Sweep<T>& sweep, double cycles) {
  const Index rows = sweep.a.rows;
  const Index cols = sweep.a.cols;
  const Index most = sweep.form == SweepForm::both    ? std::max<Index>(cols / 256, 2)
                     : sweep.form == SweepForm::plain ? (rows <= block_rows<T> ? cols / 96 : 1)
                                                      : (cols < 128 ? rows / block_rows<T> : 1);
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(
      std::clamp<Index>(std::min(useful_threads(cycles), most), 1, max_sweep_parts))));
}

/// Throws std::bad_alloc before it changes anything.
template <class T>
void multiply_in_parts(const SweepKernel<T>& kernel, const MatVec<T>& product, Sweep<T> sweep, Index parts,
                       Index threads) {
  const Index length = product.c.rows;
  const Index stride = round_up(length, 2 * buffer_alignment / bytes_of<T>);
  const bool both = sweep.form == SweepForm::both;
  const Index columns = parts + (both ? 1 : 0);
  const View<T> sums{{reinterpret_cast<T*>(thread_scratch(stride * columns * bytes_of<T>).data())},
                     length,
                     columns,
                     1,
                     stride};
  attach_sums(sweep, sums, both ? sums.block({0, length}, {parts, 1}) : sums);
  const Index blocks = both ? 1 : std::min(ceil_div(threads, parts), max_sweep_parts);
  const bool turned = sweep.form == SweepForm::turned;
  sweep_in_parts(NativeNode({}, threads), {block_rows<T>, turned ? parts : blocks, turned ? blocks : parts},
                 kernel, sweep, true);
  add_up(OneCore{}, kernel, sums);
  finish(kernel, product.alpha, sums.origin.get(), sweep.a.conjugated, product.beta, product.c);
}

template <class T>
[[gnu::noinline]] void multiply_large(const SweepKernel<T>& kernel, const MatVec<T>& product,
                                      std::optional<Index> threads) {
  const double cycles = sweep_cycles<T>(product.shape());
  const ThreadLease lease(cycles, threads);
  Sweep<T> sweep = product.sweep();
  sweep.prefetch = cycles > cached_cycles;
  if (const char* e = getenv("PF")) sweep.prefetch = *e == '1';
  const Index length = product.c.rows;
  if (const Index parts = parts_of_sums(sweep, cycles); parts > 1) {
    try {
      return multiply_in_parts(kernel, product, sweep, parts, lease.threads());
    } catch (const std::bad_alloc&) {  // the stack will do
    }
  }
  const Index team = sweep.form == SweepForm::both ? 1 : lease.threads();
  const Index blocks = round_up(ceil_div(length, block_rows<T>), team);
  NativeNode({}, team).loop(
      length, round_up(ceil_div(length, blocks), 16), true,
      [&](NativeNode /*core*/, Range outputs) { multiply_on_stack(kernel, product, sweep, outputs); });
}

}  // namespace

template <class T>
[[gnu::flatten]] void multiply_vector(const SweepKernel<T>& kernel, const MatVec<T>& product,
                                      std::optional<Index> threads) {
  const Index length = product.c.rows;
  if (length == 0) return;
  if (product.shape().k == 0) return scale(NativeNode({}, 1), product.beta, product.c);
  if (length > block_rows<T> || sweep_cycles<T>(product.shape()) > short_cycles)
    return multiply_large(kernel, product, threads);
  multiply_on_stack(kernel, product, product.sweep(), {0, length});
}

template <class T>
void multiply_vector(const MatVec<T>& product, std::optional<Index> threads) {
  if (product.is_sweepable()) return multiply_vector(for_host<SweepKernel<T>>(), product, threads);
  const Routine routine = product.symmetry == Symmetry::none                          ? Routine::gemm
                          : product.symmetry == Symmetry::symmetric || !is_complex<T> ? Routine::symm
                                                                                      : Routine::hemm;
  perform_level3(Operation<T>{product, routine, Side::left, product.triangle}, threads);
}

#define WEFT_INSTANTIATE(T)                                                                     \
  template void multiply_vector(const SweepKernel<T>&, const MatVec<T>&, std::optional<Index>); \
  template void multiply_vector(const MatVec<T>&, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
