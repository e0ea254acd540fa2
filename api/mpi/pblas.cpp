// PBLAS's p?gemm_, with ScaLAPACK's descriptors and its numbering of bad arguments.
#include <fmt/core.h>

#include "api/mpi/blacs.hpp"
#include "api/mpi/product.hpp"

namespace weft::mpi {
namespace {

/// A descriptor of type 2 has these 11 entries. One of type 1 lacks the first blocks' sizes, but an error is
/// numbered as if it had them.
enum Entry : int {
  type = 1,
  context,
  rows,
  cols,
  first_mb,
  first_nb,
  mb,
  nb,
  row_source,
  col_source,
  leading
};

struct Argument {
  int row, col;  // from 1
  const int* descriptor;

  bool is_known() const { return descriptor[0] == 1 || descriptor[0] == 2; }
  int operator[](Entry entry) const {
    return descriptor[entry - 1 - (descriptor[0] == 1 && entry >= mb ? 2 : 0)];
  }
  Dealing dealing(bool of_rows) const {
    const auto& self = *this;
    return of_rows ? Dealing{self[rows], self[mb], self[row_source], self[first_mb]}
                   : Dealing{self[cols], self[nb], self[col_source], self[first_nb]};
  }

  /// `height` × `width` entries after `op`.
  template <class T>
  MatrixRef<T> matrix(T* data, char op, Index height, Index width) const {
    const Window window{row - 1, col - 1, op == 'N' ? height : width, op == 'N' ? width : height};
    return {data, (*this)[leading], dealing(true), dealing(false), window, op != 'N', op == 'C'};
  }
};

/// Keeps the fault of the earliest argument.
class Checker {
 public:
  Checker(int blacs_context, const BlacsGrid& grid) : context_(blacs_context), grid_(grid) {}

  template <class... Values>
  [[gnu::always_inline]] void require(bool holds, int argument, int entry, fmt::format_string<Values...> why,
                                      Values&&... values) {
    if (!holds) [[unlikely]]
      note(100 * argument + entry, why, fmt::make_format_args(values...));
  }

  /// `at` is the descriptor's position; the row and the column come just before it.
  void check(char name, const Argument& matrix, int at, Index height, Index width) {
    require(matrix.row >= 1, at - 2, 0, "I{} is {}; give at least 1", name, matrix.row);
    require(matrix.col >= 1, at - 1, 0, "J{} is {}; give at least 1", name, matrix.col);
    require(matrix.is_known(), at, type, "DESC{}'s type is {}; give 1 or 2, as DESCINIT does", name,
            matrix[type]);
    if (!matrix.is_known()) return;
    require(matrix[context] == context_, at, context,
            "DESC{}'s context is {}, and A's is {}; put all three on one grid", name, matrix[context],
            context_);
    if (matrix[context] != context_) return;
    for (const Entry entry : {first_mb, first_nb, mb, nb, leading})
      require(matrix[entry] >= 1, at, entry, "DESC{} has a {} of {}; give at least 1", name,
              entry == leading ? "leading dimension" : "block size", matrix[entry]);
    const bool empty = height == 0 || width == 0;
    for (const Entry entry : {rows, cols})
      require(matrix[entry] >= (empty ? 0 : 1), at, entry, "DESC{} has {} {}; give the whole matrix's", name,
              matrix[entry], entry == rows ? "rows" : "columns");
    for (const Entry entry : {row_source, col_source}) {
      const Index parts = entry == row_source ? grid_.shape.rows : grid_.shape.cols;
      require(matrix[entry] >= -1 && matrix[entry] < parts, at, entry,
              "DESC{} has a source of {}; give -1 to {}", name, matrix[entry], parts - 1);
    }
    if (!empty && matrix[rows] >= 1 && matrix[cols] >= 1) check_extent(name, matrix, at, height, width);
  }

  const std::string& why() const { return why_; }
  int position() const { return order_ % 100 == 0 ? order_ / 100 : order_; }

 private:
  [[gnu::cold]] void note(int order, fmt::string_view why, fmt::format_args values) {
    if (!why_.empty() && order >= order_) return;
    order_ = order;
    why_ = fmt::vformat(why, values);
  }

  void check_extent(char name, const Argument& matrix, int at, Index height, Index width) {
    require(height - 1 + matrix.row <= matrix[rows], at - 2, 0,
            "{1} rows from I{0} = {2} pass {0}'s {3}; mend either", name, height, matrix.row, matrix[rows]);
    require(width - 1 + matrix.col <= matrix[cols], at - 1, 0,
            "{1} columns from J{0} = {2} pass {0}'s {3}; mend either", name, width, matrix.col, matrix[cols]);
    if (!why_.empty() || matrix[leading] >= matrix[rows]) return;
    const Index own_rows = count_of(matrix.dealing(true), grid_.shape.rows, grid_.own.row, matrix[rows]);
    const Index own_cols = count_of(matrix.dealing(false), grid_.shape.cols, grid_.own.col, matrix[cols]);
    require(matrix[leading] >= own_rows || own_cols == 0, at, leading,
            "DESC{}'s leading dimension is {}; give at least the {} rows that this process has", name,
            matrix[leading], own_rows);
  }

  int context_;
  const BlacsGrid& grid_;
  int order_ = 0;
  std::string why_;
};

char op_of(const char* letter) {
  return static_cast<char>(*letter >= 'a' && *letter <= 'z' ? *letter - 'a' + 'A' : *letter);
}

template <class T>
struct Operands {
  T alpha;
  const T* a;
  const T* b;
  T beta;
  T* c;
};

template <class T>
void pgemm(const char* routine, char op_a, char op_b, const Shape& shape, const ByRole<Argument>& given,
           const Operands<T>& data) {
  const auto& [a, b, c] = static_cast<const std::array<Argument, 3>&>(given);
  const auto grid = blacs_grid(a[context]);
  if (!grid)
    return report_bad_argument(
        a[context], routine, 1000 + context,
        "DESCA's context is no grid that this process is in; call it only from the grid's members");
  Checker checker(a[context], *grid);
  const auto is_op = [](char op) { return op == 'N' || op == 'T' || op == 'C'; };
  checker.require(is_op(op_a), 1, 0, "TRANSA is '{}'; give N, T or C", op_a);
  checker.require(is_op(op_b), 2, 0, "TRANSB is '{}'; give N, T or C", op_b);
  for (const Dimension axis : dimensions)
    checker.require(shape[axis] >= 0, 3 + static_cast<int>(axis), 0, "{} is {}; give at least 0", "MNK"[axis],
                    shape[axis]);
  const auto [m, n, k] = shape;
  checker.check('A', a, 10, op_a == 'N' ? m : k, op_a == 'N' ? k : m);
  checker.check('B', b, 14, op_b == 'N' ? k : n, op_b == 'N' ? n : k);
  checker.check('C', c, 19, m, n);
  if (!checker.why().empty())
    return report_bad_argument(a[context], routine, checker.position(), checker.why());
  if (m == 0 || n == 0 || ((k == 0 || data.alpha == T{0}) && data.beta == T{1})) return;

  const Call<T> call{data.alpha, a.matrix(data.a, op_a, m, k), b.matrix(data.b, op_b, k, n), data.beta,
                     c.matrix(data.c, 'N', m, n)};
  if (multiply_if_local(grid->shape, grid->shape.rank_of(grid->own), call)) return;
  Ranks& ranks = ranks_of(a[context], *grid);

  // If any two calls differ, so do two neighbours'. That spares the ranks a meeting of them all.
  constexpr int tag = roles.size();
  const std::uint64_t own = fingerprint(grid->shape, call);
  MPI_Request sent = MPI_REQUEST_NULL;
  MPI_Isend(&own, 1, MPI_UINT64_T, static_cast<int>((ranks.rank() + 1) % ranks.size()), tag, ranks.all(),
            &sent);
  multiply(ranks, grid->shape, call, [&] {
    std::uint64_t theirs = 0;
    MPI_Recv(&theirs, 1, MPI_UINT64_T, static_cast<int>((ranks.rank() + ranks.size() - 1) % ranks.size()),
             tag, ranks.all(), MPI_STATUS_IGNORE);
    if (theirs != own) ranks.abort(fmt::format("{}: {}", routine, calls_differ));
  });
  MPI_Wait(&sent, MPI_STATUS_IGNORE);
}

}  // namespace

#define WEFT_DEFINE(name, routine, T)                                                                        \
  extern "C" [[gnu::visibility("default")]] void name(                                                       \
      const char* op_a, const char* op_b, const int* m, const int* n, const int* k, const T* alpha,          \
      const T* a, const int* ia, const int* ja, const int* desc_a, const T* b, const int* ib, const int* jb, \
      const int* desc_b, const T* beta, T* c, const int* ic, const int* jc, const int* desc_c) noexcept {    \
    pgemm<T>(routine, op_of(op_a), op_of(op_b), {*m, *n, *k},                                                \
             {{Argument{*ia, *ja, desc_a}, {*ib, *jb, desc_b}, {*ic, *jc, desc_c}}},                         \
             {*alpha, a, b, *beta, c});                                                                      \
  }
WEFT_DEFINE(psgemm_, "PSGEMM", float)
WEFT_DEFINE(pdgemm_, "PDGEMM", double)
WEFT_DEFINE(pcgemm_, "PCGEMM", c32)
WEFT_DEFINE(pzgemm_, "PZGEMM", c64)

}  // namespace weft::mpi
