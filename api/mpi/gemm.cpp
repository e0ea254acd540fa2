// The C++ interface for MPI: checks its arguments and hands them on.
#include <numeric>

#include "api/mpi/product.hpp"
#include "model/error.hpp"

namespace weft::mpi {
namespace {

constexpr Index longest_axis = Index{1} << 40;

std::string fault_of(const Dealing& dealing, int parts) {
  if (dealing.size < 0 || dealing.size > longest_axis)
    return fmt::format("number {}; give 0 to {}", dealing.size, longest_axis);
  if (dealing.block < 1 || dealing.first_block < 0 ||
      std::max(dealing.block, dealing.first_block) > longest_axis)
    return fmt::format("have a block of {} and a first block of {}; give 1 to {}", dealing.block,
                       dealing.first_block, longest_axis);
  if (dealing.source < -1 || dealing.source >= parts)
    return fmt::format("have source {}; give -1 to {}", dealing.source, parts - 1);
  return {};
}

std::vector<std::int64_t> own_indices(const Dealing& dealing, int parts, int place, std::string_view what) {
  if (const std::string fault = fault_of(dealing, parts); !fault.empty())
    throw InputError("weft::mpi: a matrix's {} {}", what, fault);
  std::vector<std::int64_t> indices(static_cast<std::size_t>(count_of(dealing, parts, place, dealing.size)));
  std::iota(indices.begin(), indices.end(), 0);
  if (dealing.source < 0) return indices;
  const IndexMap map = map_of(dealing, parts);
  for (std::int64_t& index : indices) index = map.index(place, index);
  return indices;
}

template <class T>
std::string fault_of(const Grid& grid, char name, const MatrixRef<const T>& matrix, bool is_used) {
  if (const std::string fault = fault_of(matrix.rows, grid.rows()); !fault.empty())
    return fmt::format("{}'s rows {}", name, fault);
  if (const std::string fault = fault_of(matrix.cols, grid.cols()); !fault.empty())
    return fmt::format("{}'s columns {}", name, fault);
  if (matrix.home != nullptr && matrix.home != &grid.ranks())
    return fmt::format("{} lies on another grid; make all three matrices on the one that is given", name);
  const auto [row, col, rows, cols] = matrix.window;
  if (std::min({row, col, rows, cols}) < 0 || rows > matrix.rows.size - row ||
      cols > matrix.cols.size - col) {
    return fmt::format("{} is a block of {}x{} at ({}, {}), outside its {}x{} matrix; mend the block", name,
                       rows, cols, row, col, matrix.rows.size, matrix.cols.size);
  }
  const Index own_rows = count_of(matrix.rows, grid.rows(), grid.row(), matrix.rows.size);
  if (!is_used || own_rows == 0 || count_of(matrix.cols, grid.cols(), grid.col(), matrix.cols.size) == 0)
    return {};
  if (matrix.data == nullptr)
    return fmt::format("{} has entries on rank {} but no data; pass its address", name, grid.ranks().rank());
  if (matrix.leading >= own_rows) return {};
  return fmt::format("{}'s leading dimension is {} on rank {}, which has {} of its rows; give at least that",
                     name, matrix.leading, grid.ranks().rank(), own_rows);
}

template <class T>
std::string fault_of(const Grid& grid, const Call<T>& call) {
  const auto sides = [](const MatrixRef<const T>& matrix) {
    return matrix.is_transposed ? GridShape{matrix.window.cols, matrix.window.rows}
                                : GridShape{matrix.window.rows, matrix.window.cols};
  };
  const GridShape a = sides(call.a);
  const GridShape b = sides(call.b);
  const GridShape c = sides(call.c);
  if (a.rows != c.rows || b.cols != c.cols || a.cols != b.rows) {
    return fmt::format("A is {}x{}, B is {}x{} and C is {}x{}; they must be MxK, KxN and MxN", a.rows, a.cols,
                       b.rows, b.cols, c.rows, c.cols);
  }
  if (is_complex<T> && call.c.conjugated) return "C is conjugated; conjugate A and B instead";
  const Options& options = call.options;
  if (options.threads < 0 || options.threads > max_threads || options.kc < 0 || options.kc > max_extent ||
      options.algorithm < Algorithm::automatic || options.algorithm > Algorithm::layered) {
    return fmt::format("an option is out of range; give threads 0 to {}, kc 0 to {}, and a named algorithm",
                       max_threads, max_extent);
  }
  for (const std::string& fault :
       {fault_of(grid, 'A', call.a, call.alpha != T{0}), fault_of(grid, 'B', call.b, call.alpha != T{0}),
        fault_of<T>(grid, 'C', call.c, true)}) {
    if (!fault.empty()) return fault;
  }
  return {};
}

template <class T>
void check_and_multiply(const Grid& grid, const Call<T>& call) {
  Ranks& ranks = grid.ranks();
  const GridShape shape{grid.rows(), grid.cols()};
  const std::string fault = fault_of(grid, call);
  const std::uint64_t hash = fingerprint(shape, call);
  std::array<std::uint64_t, 3> seen{hash, ~hash, fault.empty() ? 0U : 1U};
  MPI_Allreduce(MPI_IN_PLACE, seen.data(), 3, MPI_UINT64_T, MPI_BOR, ranks.all());
  if (seen[2] != 0) throw InputError("weft::mpi::gemm: {}", ranks.first_text(fault));
  if ((seen[0] & seen[1]) != 0) throw InputError("weft::mpi::gemm: {}", calls_differ);
  if (!multiply_if_local(shape, ranks.rank(), call)) multiply(ranks, shape, call, [] {});
}

}  // namespace

Grid::Grid(MPI_Comm communicator, int rows, int cols) {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0 || communicator == MPI_COMM_NULL)
    throw InputError("weft::mpi::Grid: there are no ranks; call MPI_Init first, and give a communicator");
  ranks_ = std::make_shared<Ranks>(communicator, 0);
  const auto size = static_cast<int>(ranks_->size());
  const Index named = Index{std::max(rows, 1)} * std::max(cols, 1);
  const bool fits = rows >= 0 && cols >= 0 && (rows > 0 && cols > 0 ? named == size : size % named == 0);
  const std::string fault = ranks_->first_text(
      fits ? ""
           : fmt::format("{}x{} does not fit {} rank(s); rows x columns must equal that", rows, cols, size));
  if (!fault.empty()) throw InputError("weft::mpi::Grid: {}", fault);
  const std::string sides = fmt::format("{}x{}", rows, cols);
  if (!ranks_->first_text(ranks_->first_text(sides) == sides ? "" : sides).empty())
    throw InputError("weft::mpi::Grid: {}", calls_differ);
  cols_ = cols > 0 ? cols : rows > 0 ? size / rows : static_cast<int>(squarest(size).cols);
  rows_ = size / cols_;
  row_ = static_cast<int>(ranks_->rank()) / cols_;
  col_ = static_cast<int>(ranks_->rank()) % cols_;
}

std::vector<std::int64_t> Grid::own_rows(const Dealing& dealing) const {
  return own_indices(dealing, rows_, row_, "rows");
}

std::vector<std::int64_t> Grid::own_cols(const Dealing& dealing) const {
  return own_indices(dealing, cols_, col_, "columns");
}

#define WEFT_DEFINE(T)                                                                                   \
  void gemm(const Grid& grid, T alpha, const MatrixRef<const T>& a, const MatrixRef<const T>& b, T beta, \
            const MatrixRef<T>& c, const Options& options) {                                             \
    check_and_multiply<T>(grid, {alpha, a, b, beta, c, options});                                        \
  }
WEFT_FOR_EACH_ELEMENT(WEFT_DEFINE)

}  // namespace weft::mpi
