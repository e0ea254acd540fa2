#include "api/mpi/product.hpp"

#include <bit>

#include "distribution/mpi/multiply.hpp"
#include "gemm/gemm.hpp"

namespace weft::mpi {
namespace {

/// Of everything that must be the same on all ranks.
template <class T>
std::uint64_t fingerprint(const GridShape& grid, const Call<T>& call) {
  std::uint64_t hash = 0;
  const auto add = [&](std::initializer_list<Index> values) {
    for (const Index value : values)
      hash = (std::rotl(hash, 23) ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
  };
  add({grid.rows, bytes_of<T>, parts_of<T>, call.alpha == T{0}, call.beta == T{0}, call.beta == T{1},
       static_cast<Index>(call.options.algorithm), call.options.kc});
  for (const MatrixRef<const T>& matrix : {call.a, call.b, MatrixRef<const T>(call.c)}) {
    add({matrix.window.row, matrix.window.col, matrix.window.rows, matrix.window.cols, matrix.is_transposed,
         is_complex<T> && matrix.conjugated});
    for (const Dealing& dealing : {matrix.rows, matrix.cols})
      add({dealing.block, dealing.source, dealing.first_block});
  }
  return hash;
}

std::string agree(const Ranks& ranks, std::uint64_t hash, const std::string& fault) {
  std::array<std::uint64_t, 3> seen{hash, ~hash, fault.empty() ? 0U : 1U};
  if (ranks.size() > 1) MPI_Allreduce(MPI_IN_PLACE, seen.data(), 3, MPI_UINT64_T, MPI_BOR, ranks.all());
  if (seen[2] != 0) return ranks.first_text(fault);
  return (seen[0] & seen[1]) == 0 ? ""
                                  : "the ranks' calls differ in a size, an offset, a block size or another "
                                    "global argument; give all ranks the same";
}

/// An operand as eSUMMA sees it.
template <class T>
struct Spread {
  Layout layout;
  View<T> share;
  Index rows, cols;

  Spread transposed() const { return {layout.transposed(), share.transposed(), cols, rows}; }
};

template <class T>
Spread<T> spread_of(const MatrixRef<T>& matrix, const GridShape& grid, Index rank) {
  Layout layout;
  const auto along = [&](const Dealing& dealing, const Direction& direction, Range used, Axis& axis,
                         Direction& copies) {
    if (dealing.source < 0) {
      copies = direction;
      return used;
    }
    const IndexMap map = map_of(dealing, direction.size);
    axis = Axis(Deal(map.from(used.begin), direction.stride));
    return map.locals(direction.place_of(rank), used);
  };
  const Window& window = matrix.window;
  const Range rows =
      along(matrix.rows, {grid.rows, grid.cols}, {window.row, window.rows}, layout.rows, layout.copies[0]);
  const Range cols =
      along(matrix.cols, {grid.cols, 1}, {window.col, window.cols}, layout.cols, layout.copies[1]);
  const View<T> stored{
      {matrix.data}, 0, 0, 1, matrix.leading, is_complex<std::remove_const_t<T>> && matrix.conjugated};
  const Spread<T> spread{layout, stored.block(rows, cols), window.rows, window.cols};
  return matrix.is_transposed ? spread.transposed() : spread;
}

template <class T>
void run(Ranks& ranks, const GridShape& grid, const Call<T>& call) {
  Options options = call.options;
  if (call.c.is_transposed) {
    if (options.algorithm == Algorithm::a || options.algorithm == Algorithm::b)
      options.algorithm = options.algorithm == Algorithm::a ? Algorithm::b : Algorithm::a;
    return run<T>(
        ranks, grid,
        {call.alpha, call.b.transposed(), call.a.transposed(), call.beta, call.c.transposed(), options});
  }
  const auto a = spread_of(call.a, grid, ranks.rank());
  const auto b = spread_of(call.b, grid, ranks.rank());
  const auto c = spread_of(call.c, grid, ranks.rank());
  const Shape shape{c.rows, c.cols, call.alpha == T{0} ? 0 : a.cols};
  const Index threads = options.threads > 0 ? options.threads : ranks.threads();
  if (shape.multiply_adds() == 0)
    return multiply_planned<T>({T{0}, {{}, c.share.rows, 0}, {{}, 0, c.share.cols}, call.beta, c.share}, {},
                               threads);

  PlanRequest request;
  if (options.algorithm != Algorithm::automatic)
    request.algorithm = weft::Algorithm(static_cast<int>(options.algorithm) - 1);
  if (options.kc > 0) request.kc = options.kc;
  const Choice choice = plan_for_layouts({grid, false, true, threads}, host_traits<T>(),
                                         {dtype_of<T>, shape, call.beta != T{0}},
                                         {{a.layout, b.layout.transposed(), c.layout}}, request);
  multiply_on_ranks<T>(ranks, choice.front(), request, host_kernel<T>(), shape,
                       {call.alpha, a.share, b.share, call.beta, c.share}, threads);
}

}  // namespace

IndexMap map_of(const Dealing& dealing, Index parts) {
  return IndexMap::block_cyclic(
      parts, dealing.block, dealing.first_block > 0 ? dealing.first_block : dealing.block, dealing.source);
}

template <class T>
std::string multiply(Ranks& ranks, const GridShape& grid, const Call<T>& call, const std::string& fault) {
  try {
    std::string refusal = agree(ranks, fingerprint(grid, call), fault);
    if (refusal.empty()) run(ranks, grid, call);
    return refusal;
  } catch (const std::exception& error) {
    ranks.abort(error.what());
  }
}

#define WEFT_INSTANTIATE(T) \
  template std::string multiply(Ranks&, const GridShape&, const Call<T>&, const std::string&);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft::mpi
