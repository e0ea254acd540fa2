#include "api/mpi/product.hpp"

#include <bit>

#include "distribution/mpi/multiply.hpp"
#include "gemm/gemm.hpp"
#include "gemm/threads.hpp"

namespace weft::mpi {
namespace {

PlanRequest request_of(const Options& options) {
  PlanRequest request;
  if (options.algorithm != Algorithm::automatic)
    request.algorithm = weft::Algorithm(static_cast<int>(options.algorithm) - 1);
  if (options.kc > 0) request.kc = options.kc;
  return request;
}

/// This rank's share of the entries that the product uses.
template <class T>
View<T> share_of(const MatrixRef<T>& matrix, const GridShape& grid, Index rank) {
  const auto along = [](const Dealing& dealing, Index parts, Index place, Range used) {
    return dealing.source < 0 ? used : map_of(dealing, parts).locals(place, used);
  };
  const auto [row, col, rows, cols] = matrix.window;
  const GridPosition own = grid.position_of(rank);
  const View<T> stored{
      {matrix.data}, 0, 0, 1, matrix.leading, is_complex<std::remove_const_t<T>> && matrix.conjugated};
  const View<T> share = stored.block(along(matrix.rows, grid.rows, own.row, {row, rows}),
                                     along(matrix.cols, grid.cols, own.col, {col, cols}));
  return matrix.is_transposed ? share.transposed() : share;
}

template <class T>
Product<T> shares_of(const Call<T>& call, const GridShape& grid, Index rank) {
  return {call.alpha, share_of(call.a, grid, rank), share_of(call.b, grid, rank), call.beta,
          share_of(call.c, grid, rank)};
}

template <class T>
Layout layout_of(const MatrixRef<T>& matrix, const GridShape& grid) {
  const auto along = [](const Dealing& dealing, const Direction& direction, Index begin) {
    return dealing.source < 0 ? Axis()
                              : Axis(Deal(map_of(dealing, direction.size).from(begin), direction.stride));
  };
  const Direction down{grid.rows, grid.cols};
  const Direction across{grid.cols, 1};
  const Layout layout{
      along(matrix.rows, down, matrix.window.row),
      along(matrix.cols, across, matrix.window.col),
      {matrix.rows.source < 0 ? down : Direction{}, matrix.cols.source < 0 ? across : Direction{}}};
  return matrix.is_transposed ? layout.transposed() : layout;
}

template <class T>
Shape shape_of(const Call<T>& call) {
  const Shape shape{call.c.window.rows, call.c.window.cols,
                    call.alpha == T{0}     ? 0
                    : call.a.is_transposed ? call.a.window.rows
                                           : call.a.window.cols};
  return call.c.is_transposed ? shape.transposed() : shape;
}

/// The one rank that has all of a matrix, or −1.
template <class T>
Index only_owner(const MatrixRef<T>& matrix, const GridShape& grid) {
  const auto along = [](const Dealing& dealing, Index parts, Index begin, Index size) -> Index {
    if (parts == 1) return 0;
    if (dealing.source < 0) return -1;
    const IndexMap map = map_of(dealing, parts).from(begin);
    return map.owners(size) == 1 ? map.owner(0) : -1;
  };
  const Index row = along(matrix.rows, grid.rows, matrix.window.row, matrix.window.rows);
  const Index col = along(matrix.cols, grid.cols, matrix.window.col, matrix.window.cols);
  return row < 0 || col < 0 ? -1 : grid.rank_of({row, col});
}

template <class T>
void plan_and_multiply(Ranks& ranks, const GridShape& grid, const Call<T>& call,
                       const std::function<void()>& agree) {
  Options options = call.options;
  if (call.c.is_transposed) {
    if (options.algorithm == Algorithm::a || options.algorithm == Algorithm::b)
      options.algorithm = options.algorithm == Algorithm::a ? Algorithm::b : Algorithm::a;
    return plan_and_multiply<T>(
        ranks, grid,
        {call.alpha, call.b.transposed(), call.a.transposed(), call.beta, call.c.transposed(), options},
        agree);
  }
  const Shape shape = shape_of(call);
  const Index threads = options.threads > 0 ? options.threads : ranks.threads();
  const PlanRequest request = request_of(options);
  const Choice choice = plan_for_layouts(
      {grid, false, true, threads}, host_traits<T>(), {dtype_of<T>, shape, call.beta != T{0}},
      {{layout_of(call.a, grid), layout_of(call.b.transposed(), grid), layout_of(call.c, grid)}}, request);
  agree();
  multiply_on_ranks<T>(ranks, choice.front(), request, host_kernel<T>(), shape,
                       shares_of(call, grid, ranks.rank()), threads);
}

}  // namespace

IndexMap map_of(const Dealing& dealing, Index parts) {
  return IndexMap::block_cyclic(
      parts, dealing.block, dealing.first_block > 0 ? dealing.first_block : dealing.block, dealing.source);
}

template <class T>
std::uint64_t fingerprint(const GridShape& grid, const Call<T>& call) {
  std::uint64_t hash = 0;
  const auto add = [&](std::initializer_list<Index> values) {
    for (const Index value : values)
      hash = (std::rotl(hash, 23) ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
  };
  add({grid.rows, bytes_of<T>, parts_of<T>, static_cast<Index>(call.options.algorithm), call.options.kc});
  for (const c64 scalar : {c64(call.alpha), c64(call.beta)})
    add({std::bit_cast<Index>(scalar.real() + 0.0), std::bit_cast<Index>(scalar.imag() + 0.0)});
  for (const MatrixRef<const T>& matrix : {call.a, call.b, MatrixRef<const T>(call.c)}) {
    add({matrix.window.row, matrix.window.col, matrix.window.rows, matrix.window.cols, matrix.is_transposed,
         is_complex<T> && matrix.conjugated});
    for (const Dealing& dealing : {matrix.rows, matrix.cols})
      add({dealing.block, dealing.source, dealing.first_block});
  }
  return hash;
}

template <class T>
bool multiply_if_local(const GridShape& grid, Index rank, const Call<T>& call) {
  constexpr double most_reuse = 150;  // multiply-adds for each entry; more would repay sharing them out
  const Shape shape = shape_of(call);
  const bool only_scales = shape.multiply_adds() == 0;
  if (shape.multiply_adds() > most_reuse * shape.elements()) return false;
  if (!only_scales) {
    const Index owner = only_owner(call.c, grid);
    if (owner < 0 || only_owner(call.a, grid) != owner || only_owner(call.b, grid) != owner) return false;
    if (owner != rank) return true;
  }
  Product<T> own = shares_of(call, grid, rank);
  if (only_scales) own = {T{0}, {{}, own.c.rows, 0}, {{}, 0, own.c.cols}, own.beta, own.c};
  if (call.options.kc > 0 || !multiply_if_small(host_kernel<T>(), own))
    multiply_planned(host_kernel<T>(), own, request_of({.kc = call.options.kc}),
                     call.options.threads > 0 ? call.options.threads
                     : only_scales            ? 1
                                              : default_threads());
  return true;
}

template <class T>
void multiply(Ranks& ranks, const GridShape& grid, const Call<T>& call, const std::function<void()>& agree) {
  try {
    plan_and_multiply(ranks, grid, call, agree);
  } catch (const std::exception& error) {
    ranks.abort(error.what());
  }
}

#define WEFT_INSTANTIATE(T)                                                 \
  template std::uint64_t fingerprint(const GridShape&, const Call<T>&);     \
  template bool multiply_if_local(const GridShape&, Index, const Call<T>&); \
  template void multiply(Ranks&, const GridShape&, const Call<T>&, const std::function<void()>&);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft::mpi
