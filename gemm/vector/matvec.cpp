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

constexpr double cached_cycles = 1e6;  // a matrix of 16 MB

/// Of a vector. It stays in L2, and the columns beside it are long enough for the hardware's prefetcher.
constexpr Index block_bytes = 128 << 10;

template <class T>
class HostSweep {
 public:
  HostSweep(const SweepKernel<T>& kernel, const MatVec<T>& product)
      : kernel_(kernel), product_(product), sweep_(product.sweep()) {
    sweep_.prefetch = cycles_ > cached_cycles;
  }

  void run(std::optional<Index> threads) {
    if (length_ <= stack_step && useful_threads(cycles_) == 1) return run_on_stack();
    const ThreadLease lease(cycles_, threads);
    try {
      const Index parts = parts_of_sums();
      parts > 1 || is_both() ? run_in_parts(parts, lease.threads()) : run_in_blocks(lease.threads());
    } catch (const std::bad_alloc&) {
      run_on_stack();  // nothing allocates once y has been touched
    }
  }

 private:
  static constexpr Index stack_step = stack_vector_bytes / bytes_of<T> / 2;

  bool is_both() const { return sweep_.form == SweepForm::both; }

  /// Into how many parts the terms of each sum are cut. A part must be long enough to repay its own sums.
  Index parts_of_sums() const {
    const Index rows = sweep_.a.rows;
    const Index cols = sweep_.a.cols;
    Index most = cols < 128 ? 1 : std::max<Index>(cols / 256, 2);
    if (sweep_.form == SweepForm::plain && block_bytes < rows * bytes_of<T>) most = 1;
    if (sweep_.form == SweepForm::turned) most = cols < 128 ? rows / 2048 : 1;
    return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(
        std::clamp<Index>(std::min(useful_threads(cycles_), most), 1, max_sweep_parts))));
  }

  /// Each entry of the sums has the index of its entry of y.
  Sweep<T> with_sums(const View<T>& row_sums, const View<T>& col_sums) const {
    Sweep<T> sweep = sweep_;
    if (sweep.form != SweepForm::turned) sweep.row_sums = row_sums;
    if (sweep.form != SweepForm::plain) sweep.col_sums = col_sums;
    return sweep;
  }

  void finish_rows(const T* sums, Range outputs) const {
    finish(kernel_, product_.alpha, sums, product_.conjugates_sums(), product_.beta,
           product_.c.block(outputs, {0, 1}));
  }

  void run_in_parts(Index parts, Index threads) const {
    const Index stride = round_up(length_, 2 * buffer_alignment / bytes_of<T>);
    const Index columns = parts + (is_both() ? 1 : 0);
    const View<T> sums{{reinterpret_cast<T*>(thread_scratch(stride * columns * bytes_of<T>).data())},
                       length_,
                       columns,
                       1,
                       stride};
    const Index blocks = is_both() ? 1 : std::min(ceil_div(threads, parts), max_sweep_parts);
    const bool turned = sweep_.form == SweepForm::turned;
    sweep_in_parts(NativeNode({}, threads), {block_rows_, turned ? parts : blocks, turned ? blocks : parts},
                   kernel_, with_sums(sums, is_both() ? sums.block({0, length_}, {parts, 1}) : sums), true);
    add_up(OneCore{}, kernel_, sums);
    finish_rows(sums.origin.get(), {0, length_});
  }

  void run_in_blocks(Index threads) const {
    const Index blocks = round_up(ceil_div(length_ * bytes_of<T>, block_bytes), threads);
    const Index step = round_up(ceil_div(length_, blocks), 16);
    NativeNode(thread_scratch(threads * step * bytes_of<T>), threads)
        .loop(length_, step, true,
              [&](NativeNode core, Range outputs) { run_block(core.scratch<T>(step).get(), outputs); });
  }

  [[gnu::noinline]] void run_on_stack() const {
    alignas(buffer_alignment) std::array<std::byte, stack_vector_bytes> room;
    for (Index first = 0; first < length_; first += stack_step)
      run_block(reinterpret_cast<T*>(room.data()), trip_at(first, stack_step, length_));
  }

  /// Some of y, from start to end. A symmetric matrix is then read twice, and needs twice the room.
  void run_block(T* room, Range outputs) const {
    const auto sums = View<T>::column_major({room}, outputs.size, is_both() ? 2 : 1);
    std::fill_n(room, sums.rows * sums.cols, T{});
    Sweep<T> sweep = with_sums({sums.at(-outputs.begin, 0)}, {sums.at(-outputs.begin, sums.cols - 1)});
    const auto add = [&](SweepForm form, Range rows, Range cols) {
      sweep.form = form;
      if (rows.size > 0 && cols.size > 0)
        sweep_down(OneCore{}, block_rows_, kernel_, sweep.block(rows, cols));
    };
    if (sweep_.form == SweepForm::plain) add(SweepForm::plain, outputs, {0, sweep.a.cols});
    if (sweep_.form == SweepForm::turned) add(SweepForm::turned, {0, sweep.a.rows}, outputs);
    if (is_both()) {
      Range beside{0, outputs.begin};
      Range below{outputs.end(), length_ - outputs.end()};
      if (sweep.stairs.down < 0) std::swap(beside, below);
      add(SweepForm::both, outputs, outputs);
      add(SweepForm::plain, outputs, beside);
      add(SweepForm::turned, below, outputs);
      add_up(OneCore{}, kernel_, sums);
    }
    finish_rows(room, outputs);
  }

  const SweepKernel<T>& kernel_;
  const MatVec<T>& product_;
  Sweep<T> sweep_;
  Index length_ = product_.c.rows;
  double cycles_ = sweep_cycles<T>(product_.shape());
  Index block_rows_ =
      (sweep_.by_row.row_stride == 1 || sweep_.form == SweepForm::plain ? block_bytes : stack_vector_bytes) /
      bytes_of<T>;
};

}  // namespace

template <class T>
void multiply_long_vector(const SweepKernel<T>& kernel, const MatVec<T>& product,
                          std::optional<Index> threads) {
  if (product.shape().multiply_adds() == 0) return scale(NativeNode({}, 1), product.beta, product.c);
  HostSweep<T>(kernel, product).run(threads);
}

template <class T>
[[gnu::flatten]] void multiply_vector(const MatVec<T>& product, std::optional<Index> threads) {
  if (product.is_sweepable()) return multiply_vector(for_host<SweepKernel<T>>(), product, threads);
  const Routine routine = product.symmetry == Symmetry::none                          ? Routine::gemm
                          : product.symmetry == Symmetry::symmetric || !is_complex<T> ? Routine::symm
                                                                                      : Routine::hemm;
  perform_level3(Operation<T>{product, routine, Side::left, product.triangle}, threads);
}

#define WEFT_INSTANTIATE(T)                                                                          \
  template void multiply_long_vector(const SweepKernel<T>&, const MatVec<T>&, std::optional<Index>); \
  template void multiply_vector(const MatVec<T>&, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
